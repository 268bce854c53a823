"""The LLM editor, on any OpenAI-compatible endpoint."""
