"""Other systems: annotation tools that ask a session's questions, and receivers of webhooks."""
