-- From this format on, a failed message keeps its text, and a delivered one until the vault has it.
CREATE INDEX messages_unvaulted ON messages (rig, seat) WHERE status = 'delivered' AND text NOT NULL;

-- The text as it was sent, where it had to be changed to be typed.
ALTER TABLE messages ADD COLUMN original TEXT;
