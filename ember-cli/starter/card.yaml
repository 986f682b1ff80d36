# The card, as SillyTavern stores it. A tag such as !text takes a value from a file.
spec: chara_card_v2
spec_version: '2.0'
data:
  name: NAME
  description: !text description.md
  first_mes: !text greeting.md
  personality: ''
  scenario: ''
  mes_example: ''
  creator_notes: This card needs the Ember extension.
  system_prompt: ''
  post_history_instructions: ''
  alternate_greetings: []
  tags: []
  creator: ''
  character_version: '1'
  character_book:
    name: BOOK
    entries: !lorebook lorebook
    extensions: {}
  extensions:
    # Links the lorebook, so it must be that book's name.
    world: BOOK
    ember:
      version: 1
      panel:
        name: Hero
        runtime: html
        source: !text panel.html
      variables: !data variables.yaml
      guide: variables
    regex_scripts:
      - !front-end { tag: <Choices/>, file: front-ends/choices.html }
