from sessions.moderation.admin import audit, chats, mutes, people, reports

__all__ = ["audit", "chats", "mutes", "people", "reports"]
