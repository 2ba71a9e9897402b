"""What a system, a ruleset and a kit are. Nothing here imports from the rest of armorlab."""
