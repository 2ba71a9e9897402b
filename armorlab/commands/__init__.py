"""What the `armorlab` command does."""
