"""Files of records: references, news, mail, chats, subtitles and paragraphs. A record is its fields by name."""
