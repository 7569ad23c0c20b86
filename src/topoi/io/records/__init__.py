"""Files of records with named fields: JSON, references, news, mail, chats, subtitles and paragraphs."""
