from sessions.moderation.admin import audit, chats, messages, mutes, people, reports

__all__ = ["audit", "chats", "messages", "mutes", "people", "reports"]
