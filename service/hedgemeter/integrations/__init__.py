"""Annotation tools that can put a session's questions to people."""
