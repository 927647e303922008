plain: é text
number: 007
quoted: "a\nb"
block: |
  one
  two
empty:
