spec: chara_card_v2
spec_version: '2.0'
data:
  name: The Drowned Bell
  description: !text description.md
  first_mes: !text greeting.md
  personality: ''
  scenario: ''
  mes_example: ''
  creator_notes: A short adventure with dice and a shop. It needs the Ember extension.
  system_prompt: ''
  post_history_instructions: ''
  alternate_greetings: []
  tags: [adventure]
  creator: Ember
  character_version: '1'
  character_book:
    name: The Drowned Bell
    entries: !lorebook lorebook
    extensions: {}
  extensions:
    world: The Drowned Bell
    ember:
      version: 1
      panel:
        name: Your kit
        runtime: html
        source: !text panel.html
      variables: !data variables.yaml
      guide: variables
    regex_scripts:
      - !front-end { tag: <Creator/>, file: front-ends/creator.html }
      - !front-end { tag: <Dice/>, file: front-ends/dice.html }
