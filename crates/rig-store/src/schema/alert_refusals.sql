-- The tries that were turned down. One that reached nobody does not count towards giving up.
ALTER TABLE deliveries ADD COLUMN refusals INTEGER NOT NULL DEFAULT 0;
UPDATE deliveries SET refusals = tries;
