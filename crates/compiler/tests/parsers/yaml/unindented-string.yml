a:
  b: 'one

'
  c: end
