hp: 10
gold: 5
