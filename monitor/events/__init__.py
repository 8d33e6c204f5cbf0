"""Events: grouping headlines into them, and how grave they are. Pure, with no storage."""
