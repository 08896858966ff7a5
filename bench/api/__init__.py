"""What the server is timed at. Every answer that is timed is checked too."""
