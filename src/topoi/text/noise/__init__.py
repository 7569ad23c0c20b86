"""What a text holds besides its author's prose: markup, quoted replies, signatures and placeholders."""
