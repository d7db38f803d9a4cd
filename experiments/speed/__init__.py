"""Our speed beside that of peers."""
