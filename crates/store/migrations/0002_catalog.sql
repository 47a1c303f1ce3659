-- Format version 2. Every statement runs unchanged on SQLite and on PostgreSQL.

-- Stands for the token that made the session; empty if none did.
ALTER TABLE sessions ADD COLUMN maker TEXT NOT NULL DEFAULT '';
