base: &base {a: 1}
merged:
  <<: *base
  b: [x, y]
