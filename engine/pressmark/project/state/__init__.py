"""The immutable project snapshot, and the transaction that derives the next one."""
