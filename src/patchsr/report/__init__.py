"""Tables, figures, claims and the HTML page."""
