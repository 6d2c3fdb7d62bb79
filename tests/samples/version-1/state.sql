-- A state.db as mcp-glib 1.0 writes it. Nothing expires before 2120.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE records (key TEXT PRIMARY KEY, expires INTEGER NOT NULL,  holder INTEGER NOT NULL, version INTEGER NOT NULL, value TEXT NOT NULL);
INSERT INTO "records" VALUES('key/9e8edc8b5926d06909ad08111c8893855cda3135bbea46e360fd733c95fa5396',4798215995348259,0,220317373329599513,'{"v":1,"digest":"47cca6fb195e2fb5c52cbb64fe7bba7438b94dd0f0b62a2cba658b66320a6f47","result":{"content":[{"type":"text","text":"from the sample"}]}}');
INSERT INTO "records" VALUES('key/39375022a77391c48c03d2532ca4d319d1a0b2257e9f731df8ecab20ff1a4446',4798215995359702,0,2511990484302877827,'{"v":1,"digest":"5095edc15fb873c5353ec29ffa176cf999226413ceb0bfa889ff56e566b65971","result":{"content":[{"type":"text","text":"from the sample"}]}}');
INSERT INTO "records" VALUES('task/2eaddb2a06a54e1d1b76b8ac78a08174a30810350c3e4cafa47b06aa765fdc51',4798215995373875,0,1236679767317554282,'{"v":1,"createdAt":"2026-12-25T16:26:35.369847Z","lastUpdatedAt":"2026-12-25T16:26:35.373986Z","pollIntervalMs":500,"result":{"content":[{"type":"text","text":"from the sample"}],"resultType":"complete","_meta":{"io.modelcontextprotocol/serverInfo":{"name":"a","version":"1"}}},"status":"completed","taskId":"a6bafc8a58a88e5ad80b29b601ea17a2","ttlMs":3000000000004}');
INSERT INTO "records" VALUES('task/3974d89024688927a31a2c19a9244d229ea4ad1c15718a194110527d0ba45b5d',7798219595377835,177524451818765971,4536806667215691195,'{"v":1,"createdAt":"2026-12-25T16:26:35.377826Z","lastUpdatedAt":"2026-12-25T16:26:35.377836Z","pollIntervalMs":500,"status":"working","taskId":"bf68cda8f5d444ffc8260532e92cb3be","ttlMs":6000003600000}');
CREATE INDEX records_by_expiry ON records (expires);
COMMIT;
