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

/** Entry n takes a library from format version n to n + 1. A released entry never changes. */
export const MIGRATIONS: readonly string[] = [FIRST_VERSION];
