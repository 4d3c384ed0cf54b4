const FIRST_VERSION = `
  CREATE TABLE patients (
    key TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    id TEXT NOT NULL,
    birthDate TEXT NOT NULL,
    sex TEXT NOT NULL
  ) STRICT;

  CREATE TABLE studies (
    key TEXT PRIMARY KEY,
    patientKey TEXT NOT NULL REFERENCES patients ON DELETE CASCADE,
    uid TEXT,
    date TEXT NOT NULL,
    description TEXT NOT NULL
  ) STRICT;

  CREATE TABLE series (
    id TEXT PRIMARY KEY,
    studyKey TEXT NOT NULL REFERENCES studies ON DELETE CASCADE,
    kind TEXT NOT NULL CHECK (kind IN ('dynamic', 'anatomy')),
    fingerprint TEXT NOT NULL,
    importedAt TEXT NOT NULL,
    summary TEXT NOT NULL,
    thumbnail BLOB NOT NULL,
    protocol TEXT NOT NULL,
    view TEXT NOT NULL
  ) STRICT;
  CREATE INDEX seriesByFingerprint ON series (fingerprint);

  -- Apart from the series, so that listing the library does not page through them.
  CREATE TABLE sources (
    seriesId TEXT PRIMARY KEY REFERENCES series ON DELETE CASCADE,
    header TEXT NOT NULL,
    checksums TEXT NOT NULL,
    attachments TEXT NOT NULL
  ) STRICT;

  CREATE TABLE regions (
    seriesId TEXT NOT NULL REFERENCES series ON DELETE CASCADE,
    id TEXT NOT NULL,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    label REAL,
    colour TEXT NOT NULL,
    hidden INTEGER NOT NULL,
    digest TEXT NOT NULL,
    voxels BLOB NOT NULL,
    PRIMARY KEY (seriesId, id)
  ) STRICT;

  CREATE TABLE analyses (
    id TEXT PRIMARY KEY,
    seriesId TEXT NOT NULL REFERENCES series ON DELETE CASCADE,
    number INTEGER NOT NULL,
    createdAt TEXT NOT NULL,
    live INTEGER NOT NULL,
    inputsDigest TEXT NOT NULL,
    methods TEXT NOT NULL,
    protocol TEXT NOT NULL,
    plan TEXT NOT NULL
  ) STRICT;
  CREATE INDEX analysesBySeries ON analyses (seriesId);

  CREATE TABLE protocols (name TEXT PRIMARY KEY, protocol TEXT NOT NULL) STRICT;

  CREATE TABLE destinations (id TEXT PRIMARY KEY, settings TEXT NOT NULL) STRICT;

  -- Sealed by the system's secret store. A site's destinations, which have no row, may have some too.
  CREATE TABLE credentials (destinationId TEXT PRIMARY KEY, address TEXT NOT NULL, sealed BLOB NOT NULL) STRICT;

  CREATE TABLE identities (
    seriesId TEXT PRIMARY KEY REFERENCES series ON DELETE CASCADE,
    identity TEXT NOT NULL
  ) STRICT;

  CREATE TABLE sends (
    id TEXT PRIMARY KEY,
    seriesId TEXT NOT NULL REFERENCES series ON DELETE CASCADE,
    createdAt TEXT NOT NULL,
    patient TEXT NOT NULL,
    title TEXT NOT NULL,
    spareTitle TEXT,
    destinationId TEXT NOT NULL,
    destinationName TEXT NOT NULL,
    address TEXT NOT NULL,
    retryAtMs INTEGER
  ) STRICT;

  CREATE TABLE sendInstances (
    sendId TEXT NOT NULL REFERENCES sends ON DELETE CASCADE,
    sopInstanceUid TEXT NOT NULL,
    sopClassUid TEXT NOT NULL,
    syntax TEXT NOT NULL,
    file TEXT NOT NULL,
    spare INTEGER NOT NULL,
    state TEXT NOT NULL,
    detail TEXT NOT NULL,
    classRejected INTEGER NOT NULL,
    PRIMARY KEY (sendId, sopInstanceUid)
  ) STRICT;
`;

const SECOND_VERSION = `
  -- A row for each folder in data. Its description has the same revision, unless one of the two is behind.
  CREATE TABLE folders (
    id TEXT PRIMARY KEY,
    revision INTEGER NOT NULL DEFAULT 0,
    -- The length and checksum of each file. Null until a folder of version 1 has been read.
    files TEXT,
    -- Its owner has been deleted, so it is to be removed and not adopted.
    discarded INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  INSERT INTO folders (id) SELECT id FROM series UNION SELECT id FROM analyses UNION SELECT id FROM sends;

  CREATE TRIGGER discardSeries AFTER DELETE ON series
    BEGIN UPDATE folders SET discarded = 1 WHERE id = old.id; END;
  CREATE TRIGGER discardAnalysis AFTER DELETE ON analyses
    BEGIN UPDATE folders SET discarded = 1 WHERE id = old.id; END;
  CREATE TRIGGER discardSend AFTER DELETE ON sends
    BEGIN UPDATE folders SET discarded = 1 WHERE id = old.id; END;

  -- Set for what is in the bin.
  ALTER TABLE series ADD COLUMN deletedAt TEXT;
  ALTER TABLE analyses ADD COLUMN deletedAt TEXT;

  UPDATE series SET summary = json_set(summary, '$.startTime',
    (SELECT header ->> '$.acquisition.timeZero.time' FROM sources WHERE seriesId = series.id));

  -- Version 1 stored its default delay and parent model as if they were chosen. A series that has not been
  -- fitted with them gets the present defaults.
  UPDATE series SET protocol = json_set(protocol, '$.plasma.delaySec', 'auto')
    WHERE protocol ->> '$.plasma.delaySec' = 0
      AND id NOT IN (SELECT seriesId FROM analyses WHERE analyses.protocol ->> 'input' = 'plasma');
  UPDATE series SET protocol = json_set(protocol, '$.plasma.parentModel', 'auto')
    WHERE protocol ->> '$.plasma.parentModel' = 'linear'
      AND id NOT IN (SELECT seriesId FROM analyses WHERE analyses.protocol ->> 'input' = 'plasma');

  CREATE TABLE departures (
    id TEXT NOT NULL,
    analysisId TEXT NOT NULL REFERENCES analyses ON DELETE CASCADE,
    leftAt TEXT NOT NULL,
    kind TEXT NOT NULL,
    place TEXT NOT NULL,
    seriesNumber INTEGER,
    description TEXT,
    finished INTEGER NOT NULL,
    PRIMARY KEY (analysisId, id)
  ) STRICT;

  -- Version 1 did not record which Live results had left the workstation, so all are kept.
  UPDATE analyses SET live = 0;

  CREATE TABLE seriesNumbers (
    study TEXT NOT NULL,
    number INTEGER NOT NULL,
    seriesId TEXT NOT NULL,
    PRIMARY KEY (study, number)
  ) STRICT;

  CREATE TABLE unfinishedBackups (path TEXT PRIMARY KEY) STRICT;

  -- Set once the archive has taken responsibility for the instance, by storage commitment.
  ALTER TABLE sendInstances ADD COLUMN committed INTEGER NOT NULL DEFAULT 0;

  -- The standing receiver's settings. Without the row it is off.
  CREATE TABLE receiver (id INTEGER PRIMARY KEY CHECK (id = 1), settings TEXT NOT NULL) STRICT;
`;

const THIRD_VERSION = `
  -- Between the scan's space and others. \`upgradeAlignments\` moves here what the views held.
  ALTER TABLE sources ADD COLUMN transforms TEXT NOT NULL DEFAULT '[]';

  -- Version 1 never corrected dispersion. A series that it fitted with blood says so too, since its results
  -- would otherwise count as out of date.
  UPDATE series SET protocol = json_insert(protocol, '$.plasma.dispersionSec', 0)
    WHERE id IN (SELECT seriesId FROM analyses
      WHERE analyses.protocol ->> 'input' <> 'reference' AND analyses.protocol ->> 'version' = 1);
`;

const FOURTH_VERSION = `
  CREATE TABLE calibrations (
    name TEXT NOT NULL,
    tracer TEXT NOT NULL,
    calibration TEXT NOT NULL,
    PRIMARY KEY (name, tracer)
  ) STRICT;

  -- A normal database's file, whole, so that a backup holds it. Its id is the file's SHA-256.
  CREATE TABLE normalDatabases (id TEXT PRIMARY KEY, description TEXT NOT NULL, content BLOB NOT NULL) STRICT;

  -- The name by which the digest of a fit's inputs knows a region that has been renamed.
  ALTER TABLE regions ADD COLUMN digestName TEXT;

  -- A reader's drafts.
  CREATE TABLE impressions (seriesId TEXT PRIMARY KEY REFERENCES series ON DELETE CASCADE, text TEXT NOT NULL) STRICT;

  CREATE TABLE keyImages (
    id TEXT PRIMARY KEY,
    analysisId TEXT NOT NULL REFERENCES analyses ON DELETE CASCADE,
    caption TEXT NOT NULL,
    png BLOB NOT NULL
  ) STRICT;
  CREATE INDEX keyImagesByAnalysis ON keyImages (analysisId);

  -- The result is no foreign key, so that a signed report is recovered even if its result's folder is lost.
  CREATE TABLE reports (
    id TEXT PRIMARY KEY,
    seriesId TEXT NOT NULL REFERENCES series ON DELETE CASCADE,
    analysisId TEXT NOT NULL,
    version INTEGER NOT NULL,
    content TEXT NOT NULL
  ) STRICT;
  CREATE INDEX reportsBySeries ON reports (seriesId);

  CREATE TRIGGER discardReport AFTER DELETE ON reports
    BEGIN UPDATE folders SET discarded = 1 WHERE id = old.id; END;
  CREATE TRIGGER freezeReport BEFORE UPDATE ON reports WHEN new.content <> old.content
    BEGIN SELECT raise(ABORT, 'A signed report cannot be changed.'); END;

  CREATE TABLE history (
    id TEXT PRIMARY KEY,
    seriesId TEXT NOT NULL REFERENCES series ON DELETE CASCADE,
    at TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    reportId TEXT
  ) STRICT;
  CREATE INDEX historyBySeries ON history (seriesId);

  -- Protocols that are to be applied to scans, and how those that have been applied came out.
  CREATE TABLE queuedFits (
    seriesId TEXT PRIMARY KEY REFERENCES series ON DELETE CASCADE,
    protocolName TEXT NOT NULL,
    protocol TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('waiting', 'fitted', 'failed', 'cancelled')),
    failures TEXT NOT NULL,
    analysisId TEXT
  ) STRICT;
`;

/** Entry n takes a library from format version n to n + 1. A released entry never changes. */
export const MIGRATIONS: readonly string[] = [FIRST_VERSION, SECOND_VERSION, THIRD_VERSION, FOURTH_VERSION];
