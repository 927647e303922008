versions:
  stable: drivers/stable.md
  cautious: drivers/cautious.md
