"""Gets each verdict to each sink, in order and through failures."""
