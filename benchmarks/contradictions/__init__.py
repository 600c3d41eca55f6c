"""Whether a newer fact replaces the one that it contradicts, and no other."""
