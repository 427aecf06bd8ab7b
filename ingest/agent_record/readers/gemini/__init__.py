"""Gemini CLI's chat recordings."""
