"""Language models as agents: a client for their servers, and the transcripts of their replies."""
