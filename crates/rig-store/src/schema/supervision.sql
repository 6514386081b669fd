-- What the daemon must remember across its restarts. It holds no times, since clocks jump.

CREATE TABLE restarts (
    rig    TEXT NOT NULL,
    seat   TEXT NOT NULL,
    streak TEXT NOT NULL,
    PRIMARY KEY (rig, seat),
    FOREIGN KEY (rig, seat) REFERENCES seats ON DELETE CASCADE
) STRICT;

-- The state last seen of each thing that can raise an alert, so that only a change raises one.
CREATE TABLE concerns (
    subject TEXT NOT NULL,
    topic   TEXT NOT NULL,
    state   TEXT NOT NULL,
    PRIMARY KEY (subject, topic)
) STRICT;

-- Events that are alerts, until each has its deliveries.
CREATE TABLE unrouted_alerts (
    event INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE
) STRICT;

-- A row is deleted once its alert is sent.
CREATE TABLE deliveries (
    event   INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    channel TEXT NOT NULL,
    tries   INTEGER NOT NULL DEFAULT 0,
    problem TEXT,
    PRIMARY KEY (event, channel)
) STRICT;
