from sessions.access import Visit


def may_read_traces(chat: Visit) -> bool:
    return chat.is_host and chat.shows_traces
