"""Files that are one document each: text, Markdown, HTML, Word and PDF."""
