BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('v3.2.0.a');
CREATE TABLE studies (
	study_id INTEGER NOT NULL, 
	study_name VARCHAR(512) NOT NULL, 
	PRIMARY KEY (study_id)
);
INSERT INTO "studies" VALUES(1,'double (simulated)');
CREATE TABLE study_directions (
	study_direction_id INTEGER NOT NULL, 
	direction VARCHAR(8) NOT NULL, 
	study_id INTEGER NOT NULL, 
	objective INTEGER NOT NULL, 
	PRIMARY KEY (study_direction_id), 
	UNIQUE (study_id, objective), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "study_directions" VALUES(1,'MINIMIZE',1,0);
CREATE TABLE study_system_attributes (
	study_system_attribute_id INTEGER NOT NULL, 
	study_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (study_system_attribute_id), 
	UNIQUE (study_id, "key"), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "study_system_attributes" VALUES(1,1,'study:metric_names','["latency_us (simulated)"]');
CREATE TABLE study_user_attributes (
	study_user_attribute_id INTEGER NOT NULL, 
	study_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (study_user_attribute_id), 
	UNIQUE (study_id, "key"), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "study_user_attributes" VALUES(1,1,'exhausted','true');
INSERT INTO "study_user_attributes" VALUES(2,1,'finalist 0','{"number": 0, "knobs": {"blocks": 2}, "status": "ok", "measured": false, "latency_us": 84.02408226217052, "ub_bytes": 2048, "results": {"small": {"status": "ok", "latency_us": 21.48, "ub_bytes": 2048}, "large": {"status": "ok", "latency_us": 328.68, "ub_bytes": 2048}, "tail": {"status": "ok", "latency_us": 6.16, "ub_bytes": 2048}}, "confirmed": true, "duration_s": 0.013}');
INSERT INTO "study_user_attributes" VALUES(3,1,'finalist 1','{"number": 1, "knobs": {"blocks": 8}, "status": "ok", "measured": false, "latency_us": 22.52710367535073, "ub_bytes": 2048, "results": {"small": {"status": "ok", "latency_us": 6.12, "ub_bytes": 2048}, "large": {"status": "ok", "latency_us": 82.92, "ub_bytes": 2048}, "tail": {"status": "ok", "latency_us": 2.29, "ub_bytes": 2048}}, "confirmed": true, "duration_s": 0.004}');
INSERT INTO "study_user_attributes" VALUES(4,1,'sensitivity','{"winner": 1, "trials": 3, "rematches": [{"factor": 0.5, "latency_us": {"1": 22.52710367535073, "0": 84.02408226217052}}, {"factor": 2.0, "latency_us": {"1": 22.52710367535073, "0": 84.02408226217052}}]}');
CREATE TABLE trial_heartbeats (
	trial_heartbeat_id INTEGER NOT NULL, 
	trial_id INTEGER NOT NULL, 
	heartbeat DATETIME NOT NULL, 
	PRIMARY KEY (trial_heartbeat_id), 
	UNIQUE (trial_id), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
CREATE TABLE trial_intermediate_values (
	trial_intermediate_value_id INTEGER NOT NULL, 
	trial_id INTEGER NOT NULL, 
	step INTEGER NOT NULL, 
	intermediate_value FLOAT, 
	intermediate_value_type VARCHAR(7) NOT NULL, 
	PRIMARY KEY (trial_intermediate_value_id), 
	UNIQUE (trial_id, step), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
CREATE TABLE trial_params (
	param_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	param_name VARCHAR(512), 
	param_value FLOAT, 
	distribution_json TEXT, 
	PRIMARY KEY (param_id), 
	UNIQUE (trial_id, param_name), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_params" VALUES(1,1,'blocks',0.0,'{"name": "CategoricalDistribution", "attributes": {"choices": [2, 8, 32]}}');
INSERT INTO "trial_params" VALUES(2,2,'blocks',1.0,'{"name": "CategoricalDistribution", "attributes": {"choices": [2, 8, 32]}}');
INSERT INTO "trial_params" VALUES(3,3,'blocks',2.0,'{"name": "CategoricalDistribution", "attributes": {"choices": [2, 8, 32]}}');
CREATE TABLE trial_system_attributes (
	trial_system_attribute_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (trial_system_attribute_id), 
	UNIQUE (trial_id, "key"), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
CREATE TABLE trial_user_attributes (
	trial_user_attribute_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (trial_user_attribute_id), 
	UNIQUE (trial_id, "key"), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_user_attributes" VALUES(1,1,'status','"ok"');
INSERT INTO "trial_user_attributes" VALUES(2,1,'ub_bytes','2048');
INSERT INTO "trial_user_attributes" VALUES(3,1,'workbench','{"number": 0, "knobs": {"blocks": 2}, "status": "ok", "measured": false, "latency_us": 84.02408226217052, "ub_bytes": 2048, "results": {"small": {"status": "ok", "latency_us": 21.48, "ub_bytes": 2048}, "large": {"status": "ok", "latency_us": 328.68, "ub_bytes": 2048}}, "duration_s": 0.013}');
INSERT INTO "trial_user_attributes" VALUES(4,2,'status','"ok"');
INSERT INTO "trial_user_attributes" VALUES(5,2,'ub_bytes','2048');
INSERT INTO "trial_user_attributes" VALUES(6,2,'workbench','{"number": 1, "knobs": {"blocks": 8}, "status": "ok", "measured": false, "latency_us": 22.52710367535073, "ub_bytes": 2048, "results": {"small": {"status": "ok", "latency_us": 6.12, "ub_bytes": 2048}, "large": {"status": "ok", "latency_us": 82.92, "ub_bytes": 2048}}, "duration_s": 0.004}');
INSERT INTO "trial_user_attributes" VALUES(7,3,'status','"wrong_result"');
INSERT INTO "trial_user_attributes" VALUES(8,3,'ub_bytes','2048');
INSERT INTO "trial_user_attributes" VALUES(9,3,'workbench','{"number": 2, "knobs": {"blocks": 32}, "status": "wrong_result", "measured": false, "ub_bytes": 2048, "reason": "small: As scripted.", "results": {"small": {"status": "wrong_result", "latency_us": 2.2800000000000002, "ub_bytes": 2048, "findings": [{"severity": "error", "kind": "wrong_result", "message": "As scripted.", "fix": "Compare the output with the reference at the elements named."}]}}, "duration_s": 0.001}');
CREATE TABLE trial_values (
	trial_value_id INTEGER NOT NULL, 
	trial_id INTEGER NOT NULL, 
	objective INTEGER NOT NULL, 
	value FLOAT, 
	value_type VARCHAR(7) NOT NULL, 
	PRIMARY KEY (trial_value_id), 
	UNIQUE (trial_id, objective), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_values" VALUES(1,1,0,8.40240822621705234479e+01,'FINITE');
INSERT INTO "trial_values" VALUES(2,2,0,2.25271036753507303274e+01,'FINITE');
CREATE TABLE trials (
	trial_id INTEGER NOT NULL, 
	number INTEGER, 
	study_id INTEGER, 
	state VARCHAR(8) NOT NULL, 
	datetime_start DATETIME, 
	datetime_complete DATETIME, 
	PRIMARY KEY (trial_id), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "trials" VALUES(1,0,1,'COMPLETE','2026-12-25 13:37:20.196284','2026-12-25 13:37:20.209254');
INSERT INTO "trials" VALUES(2,1,1,'COMPLETE','2026-12-25 13:37:20.417012','2026-12-25 13:37:20.420993');
INSERT INTO "trials" VALUES(3,2,1,'FAIL','2026-12-25 13:37:20.461187','2026-12-25 13:37:20.462173');
CREATE TABLE version_info (
	version_info_id INTEGER NOT NULL, 
	schema_version INTEGER, 
	library_version VARCHAR(256), 
	PRIMARY KEY (version_info_id), 
	CHECK (version_info_id=1)
);
INSERT INTO "version_info" VALUES(1,12,'5.1.0');
CREATE UNIQUE INDEX ix_studies_study_name ON studies (study_name);
CREATE INDEX ix_trials_study_id ON trials (study_id);
COMMIT;
