-- Counts the transactions that were copied to the spare, which keeps the same count.
CREATE TABLE spare_revision (revision INTEGER NOT NULL) STRICT;
INSERT INTO spare_revision VALUES (0);

-- The rows that the open transaction has changed. It is emptied before the commit.
CREATE TABLE spare_changes (
    source TEXT NOT NULL,
    key    ANY NOT NULL
) STRICT;

CREATE TRIGGER messages_added AFTER INSERT ON messages
BEGIN INSERT INTO spare_changes VALUES ('messages', NEW.number); END;
CREATE TRIGGER messages_changed AFTER UPDATE ON messages
BEGIN INSERT INTO spare_changes VALUES ('messages', NEW.number); END;
CREATE TRIGGER messages_deleted AFTER DELETE ON messages
BEGIN INSERT INTO spare_changes VALUES ('messages', OLD.number); END;

CREATE TRIGGER items_added AFTER INSERT ON items
BEGIN INSERT INTO spare_changes VALUES ('items', NEW.number); END;
CREATE TRIGGER items_changed AFTER UPDATE ON items
BEGIN INSERT INTO spare_changes VALUES ('items', NEW.number); END;
CREATE TRIGGER items_deleted AFTER DELETE ON items
BEGIN INSERT INTO spare_changes VALUES ('items', OLD.number); END;

CREATE TRIGGER item_transitions_added AFTER INSERT ON item_transitions
BEGIN INSERT INTO spare_changes VALUES ('item_transitions', NEW.number); END;
CREATE TRIGGER item_transitions_deleted AFTER DELETE ON item_transitions
BEGIN INSERT INTO spare_changes VALUES ('item_transitions', OLD.number); END;

CREATE TRIGGER secrets_added AFTER INSERT ON secrets
BEGIN INSERT INTO spare_changes VALUES ('secrets', NEW.name); END;
CREATE TRIGGER secrets_changed AFTER UPDATE ON secrets
BEGIN INSERT INTO spare_changes VALUES ('secrets', NEW.name); END;
CREATE TRIGGER secrets_deleted AFTER DELETE ON secrets
BEGIN INSERT INTO spare_changes VALUES ('secrets', OLD.name); END;
