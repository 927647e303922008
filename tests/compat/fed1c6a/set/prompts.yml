versions:
  stable: drivers/stable.md
