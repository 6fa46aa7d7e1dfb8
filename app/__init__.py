"""What a person or a PACS starts."""
