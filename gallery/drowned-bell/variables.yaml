hero:
  name: '{{user}}'
  calling: ''
  hp: 10
  max_hp: 10
  might: 0
  wits: 0
  nerve: 0
gold: 12
pack: []
place: The Causeway
discovered: [The Causeway, Old Moss]
challenge: { task: Cross the causeway, skill: nerve, target: 10 }
