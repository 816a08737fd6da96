BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0003');
CREATE TABLE bookings (
	vm_id TEXT NOT NULL, 
	host TEXT NOT NULL, 
	active BOOLEAN NOT NULL, 
	saved_mib BIGINT NOT NULL, 
	serial BIGINT NOT NULL, presumed BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_bookings PRIMARY KEY (vm_id, host), 
	CONSTRAINT fk_bookings_host FOREIGN KEY(host) REFERENCES hosts (name), 
	CONSTRAINT fk_bookings_vm_id FOREIGN KEY(vm_id) REFERENCES vms (id)
);
CREATE TABLE charges (
	id INTEGER NOT NULL, 
	job_id BIGINT NOT NULL, 
	project TEXT NOT NULL, 
	user TEXT NOT NULL, 
	cpus BIGINT NOT NULL, 
	memory_mib BIGINT NOT NULL, 
	start_at DOUBLE NOT NULL, 
	end_at DOUBLE NOT NULL, 
	CONSTRAINT pk_charges PRIMARY KEY (id)
);
CREATE TABLE cluster (
	id TEXT NOT NULL, 
	epoch BIGINT NOT NULL, 
	recovering BOOLEAN NOT NULL, 
	roll_call_round BIGINT NOT NULL, 
	last_job BIGINT NOT NULL, 
	last_operation BIGINT NOT NULL, 
	last_mac BIGINT NOT NULL, 
	wants_pass BOOLEAN NOT NULL, 
	next_pass_at DOUBLE NOT NULL, 
	last_pass_s DOUBLE NOT NULL, 
	ticked_at DOUBLE NOT NULL, 
	listening_since DOUBLE NOT NULL, 
	CONSTRAINT pk_cluster PRIMARY KEY (id)
);
INSERT INTO "cluster" VALUES('a0d5f243b6aa49553e7e60282c90c4ca',0,0,0,2,0,214080161743,1,0.0,0.0,1.79822208840588164324e+09,1.79822208840588164324e+09);
CREATE TABLE delegations (
	job_id BIGINT NOT NULL, 
	cluster_id TEXT NOT NULL, 
	is_open BOOLEAN NOT NULL, 
	is_sent BOOLEAN NOT NULL, 
	is_doomed BOOLEAN NOT NULL, 
	due_at DOUBLE, 
	claim TEXT NOT NULL, 
	claimed_until DOUBLE, 
	remote TEXT, 
	CONSTRAINT pk_delegations PRIMARY KEY (job_id), 
	CONSTRAINT fk_delegations_job_id FOREIGN KEY(job_id) REFERENCES jobs (id)
);
INSERT INTO "delegations" VALUES(1,'ac4c09c28206e7e35594aa6b342f5d0a',1,1,0,NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}',NULL,'{"command":[],"count":1,"cpus":1,"disk_expires_at":null,"disk_mib":1,"ended_at":null,"estimated_start":null,"id":1,"image":"tick","in_queue":false,"keep":false,"memory_mib":128,"name":"delegated.a0d5f2.1","priority":0,"project":"default","quota":"shared","reason":null,"results":[],"revision":2,"started_at":"2026-12-25T18:08:08.643754Z","state":"running","submitted_at":"2026-12-25T18:08:08.643754Z","time_s":86400.0,"time_used_s":5.0,"user":"hq","vms":[{"addresses":[],"cpu_model":"Westmere","exit_status":null,"host":"a","id":"3c6e4d9e-a1a5-45cc-b72e-2140c304bdfc","machine":"pc-i440fx-7.2","macs":["52:31:d8:2c:07:ce"],"name":"delegated.a0d5f2.1","network_kinds":["user"],"state":"running"}],"zone":null}');
INSERT INTO "delegations" VALUES(2,'ac4c09c28206e7e35594aa6b342f5d0a',1,0,0,1.79822208840588164324e+09,'{"cpus":0,"disk_mib":0,"extras":[],"memory_mib":0}',NULL,NULL);
CREATE TABLE events (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	at DOUBLE NOT NULL, 
	kind TEXT NOT NULL, 
	job_id BIGINT, 
	vm TEXT, 
	host TEXT, 
	user TEXT, 
	state VARCHAR(32), 
	message TEXT NOT NULL, 
	notice TEXT, 
	notify_at DOUBLE
);
INSERT INTO "events" VALUES(1,1800000000.0,'account',NULL,NULL,NULL,NULL,NULL,'user admin was issued token 1',NULL,NULL);
INSERT INTO "events" VALUES(2,1.79822208840588164324e+09,'zone',NULL,NULL,NULL,'admin',NULL,'zone east was added',NULL,NULL);
INSERT INTO "events" VALUES(3,1.79822208840588164324e+09,'account',NULL,NULL,NULL,'admin',NULL,'project default was changed',NULL,NULL);
INSERT INTO "events" VALUES(4,1.79822208840588164324e+09,'state',1,NULL,NULL,'admin','queued','job delegated is queued',NULL,NULL);
INSERT INTO "events" VALUES(5,1.79822208840588164324e+09,'change',1,NULL,NULL,NULL,NULL,'job delegated is job 1 of zone east',NULL,NULL);
INSERT INTO "events" VALUES(6,1.79822208840588164324e+09,'state',2,NULL,NULL,'admin','queued','job awaits-cap is queued',NULL,NULL);
INSERT INTO "events" VALUES(7,1.79822209364375352859e+09,'state',1,NULL,NULL,NULL,'running','job delegated is running','started',NULL);
CREATE TABLE folders (
	id TEXT NOT NULL, 
	user TEXT NOT NULL, 
	ref TEXT NOT NULL, 
	added_at DOUBLE NOT NULL, 
	CONSTRAINT pk_folders PRIMARY KEY (id)
);
CREATE TABLE hosts (
	name TEXT NOT NULL, 
	stamp TEXT NOT NULL, 
	changed_at DOUBLE NOT NULL, 
	token_digest TEXT NOT NULL, 
	signing_key TEXT NOT NULL, 
	broker_digest TEXT NOT NULL, 
	draining BOOLEAN NOT NULL, 
	evacuating BOOLEAN NOT NULL, 
	note TEXT NOT NULL, 
	labels TEXT NOT NULL, 
	projects TEXT NOT NULL, 
	health VARCHAR(32) NOT NULL, 
	reason TEXT, 
	strays TEXT NOT NULL, 
	save_mib_s DOUBLE, 
	restore_mib_s DOUBLE, 
	incarnation BIGINT NOT NULL, 
	version TEXT, 
	capacity TEXT NOT NULL, 
	capabilities TEXT NOT NULL, 
	foreign_cpus BIGINT NOT NULL, 
	foreign_memory_mib BIGINT NOT NULL, 
	images TEXT NOT NULL, 
	images_used_mib BIGINT NOT NULL, 
	CONSTRAINT pk_hosts PRIMARY KEY (name), 
	CONSTRAINT uq_hosts_token_digest UNIQUE (token_digest)
);
CREATE TABLE images (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	project TEXT, 
	shared BOOLEAN NOT NULL, 
	sha256 TEXT NOT NULL, 
	format VARCHAR(32) NOT NULL, 
	size_bytes BIGINT NOT NULL, 
	arch TEXT NOT NULL, 
	disk_mib BIGINT NOT NULL, 
	memory_mib BIGINT NOT NULL, 
	added_at DOUBLE NOT NULL, 
	CONSTRAINT pk_images PRIMARY KEY (id)
);
INSERT INTO "images" VALUES(1,'tick',NULL,1,'6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97','raw',1048576,'x86_64',1,128,1800000000.0);
CREATE TABLE jobs (
	id BIGINT NOT NULL, 
	name TEXT NOT NULL, 
	project TEXT NOT NULL, 
	user TEXT NOT NULL, 
	submitted_at DOUBLE NOT NULL, 
	idempotency_key TEXT, 
	request_digest TEXT NOT NULL, 
	spec TEXT NOT NULL, 
	user_data TEXT, 
	size TEXT NOT NULL, 
	image TEXT NOT NULL, 
	arch TEXT NOT NULL, 
	needs TEXT NOT NULL, 
	zone TEXT, 
	state VARCHAR(32) NOT NULL, 
	reason TEXT, 
	revision BIGINT NOT NULL, 
	changed_at DOUBLE NOT NULL, 
	started_at DOUBLE, 
	ended_at DOUBLE, 
	in_queue BOOLEAN NOT NULL, 
	queued_at DOUBLE NOT NULL, 
	slot TEXT, 
	granted_hosts TEXT, 
	estimated_start DOUBLE, 
	fresh BOOLEAN NOT NULL, 
	has_run BOOLEAN NOT NULL, 
	failed_on TEXT NOT NULL, 
	resumes BOOLEAN NOT NULL, 
	fallback VARCHAR(32), 
	suspensions BIGINT NOT NULL, 
	spared_until DOUBLE, 
	used_s DOUBLE NOT NULL, 
	clock_since DOUBLE, 
	warns_at DOUBLE, 
	expires_at DOUBLE, 
	disk_expires_at DOUBLE, change BIGINT DEFAULT '0' NOT NULL, 
	CONSTRAINT pk_jobs PRIMARY KEY (id)
);
INSERT INTO "jobs" VALUES(1,'delegated','default','admin',1.79822208840588164324e+09,'c4ddf0e1457d4b4fb604c1999e3e679a','bd7a16dbfe90e1a02e1647cc568fcb04a9a58fe933c395fa5dbf1026ebd1c5e5','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":"east"}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]','east','running',NULL,2,1.79822209364375352859e+09,1.7982220886437540055e+09,NULL,0,1.79822208840588164324e+09,NULL,NULL,NULL,1,0,'[]',0,NULL,0,NULL,0.0,1.79822208864375352862e+09,NULL,NULL,NULL,4);
INSERT INTO "jobs" VALUES(2,'awaits-cap','default','admin',1.79822208840588164324e+09,'d7e11b74a952496c8e25f294b3b6638d','b6809730f8cd306b3c4d8907d41b20356bf91ca68a6b9de5faf8f4f20d74b908','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":"east"}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]','east','queued','it needs 1 vCPU; the cap of project default is 1, with 1 in use',0,1.79822208840588164324e+09,NULL,NULL,0,1.79822208840588164324e+09,NULL,NULL,NULL,1,0,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,3);
CREATE TABLE maintenance (
	id INTEGER NOT NULL, 
	host TEXT NOT NULL, 
	start_at DOUBLE NOT NULL, 
	end_at DOUBLE NOT NULL, 
	note TEXT NOT NULL, 
	CONSTRAINT pk_maintenance PRIMARY KEY (id), 
	CONSTRAINT fk_maintenance_host FOREIGN KEY(host) REFERENCES hosts (name) ON DELETE CASCADE
);
CREATE TABLE networks (
	name TEXT NOT NULL, 
	kind VARCHAR(32) NOT NULL, 
	source TEXT, 
	projects TEXT, 
	CONSTRAINT pk_networks PRIMARY KEY (name)
);
INSERT INTO "networks" VALUES('default','user',NULL,NULL);
CREATE TABLE operations (
	id BIGINT NOT NULL, 
	vm_id TEXT NOT NULL, 
	occupies TEXT, 
	kind VARCHAR(32) NOT NULL, 
	state VARCHAR(32) NOT NULL, 
	created_at DOUBLE NOT NULL, 
	ended_at DOUBLE, 
	progress DOUBLE, 
	error TEXT, 
	result TEXT, 
	action VARCHAR(32) NOT NULL, 
	host TEXT NOT NULL, 
	number BIGINT NOT NULL, 
	details TEXT NOT NULL, 
	issued_at DOUBLE NOT NULL, 
	send_at DOUBLE, 
	sends BIGINT NOT NULL, 
	failures BIGINT NOT NULL, 
	source TEXT, 
	target TEXT, 
	seen_power VARCHAR(32), 
	was_paused BOOLEAN, 
	fate VARCHAR(32), 
	keeps_disks BOOLEAN, 
	force_at DOUBLE, 
	image TEXT, 
	image_name TEXT, 
	CONSTRAINT pk_operations PRIMARY KEY (id), 
	CONSTRAINT fk_operations_occupies FOREIGN KEY(occupies) REFERENCES vms (id), 
	CONSTRAINT fk_operations_vm_id FOREIGN KEY(vm_id) REFERENCES vms (id)
);
CREATE TABLE projects (
	name TEXT NOT NULL, 
	terms TEXT NOT NULL, 
	CONSTRAINT pk_projects PRIMARY KEY (name)
);
INSERT INTO "projects" VALUES('default','{"max_advance_s":null,"max_cpus":1,"max_disk_mib":null,"max_memory_mib":null,"max_reserved_cpu_hours":null,"private_cpus":0,"private_memory_mib":0,"rights":[],"share":1.0,"ttl_s":86400.0}');
CREATE TABLE pulses (
	host TEXT NOT NULL, 
	serial BIGINT NOT NULL, 
	cleared_serial BIGINT NOT NULL, 
	seen_at DOUBLE, 
	clock_offset_s DOUBLE NOT NULL, 
	fence_tried_at DOUBLE, 
	samples TEXT NOT NULL, 
	answered_round BIGINT NOT NULL, 
	answer TEXT, 
	CONSTRAINT pk_pulses PRIMARY KEY (host), 
	CONSTRAINT fk_pulses_host FOREIGN KEY(host) REFERENCES hosts (name)
);
CREATE TABLE remote_operations (
	id BIGINT NOT NULL, 
	job_id BIGINT NOT NULL, 
	remote_id BIGINT NOT NULL, 
	CONSTRAINT pk_remote_operations PRIMARY KEY (id), 
	CONSTRAINT fk_remote_operations_job_id FOREIGN KEY(job_id) REFERENCES jobs (id)
);
CREATE TABLE tokens (
	id INTEGER NOT NULL, 
	user TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	expires_at DOUBLE, 
	CONSTRAINT pk_tokens PRIMARY KEY (id), 
	CONSTRAINT fk_tokens_user FOREIGN KEY(user) REFERENCES users (name), 
	CONSTRAINT uq_tokens_digest UNIQUE (digest)
);
INSERT INTO "tokens" VALUES(1,'admin','2805347f8da059636687d5edd90d7caf8e8143e2b34809d45c7c95100cb69f94',1800000000.0,NULL);
CREATE TABLE users (
	name TEXT NOT NULL, 
	admin BOOLEAN NOT NULL, 
	projects TEXT NOT NULL, 
	CONSTRAINT pk_users PRIMARY KEY (name)
);
INSERT INTO "users" VALUES('admin',1,'["default"]');
CREATE TABLE uses (
	project TEXT NOT NULL, 
	user TEXT NOT NULL, 
	cpu_s DOUBLE NOT NULL, 
	memory_mib_s DOUBLE NOT NULL, 
	as_of DOUBLE NOT NULL, 
	CONSTRAINT pk_uses PRIMARY KEY (project, user)
);
CREATE TABLE vms (
	id TEXT NOT NULL, 
	job_id BIGINT NOT NULL, 
	"index" BIGINT NOT NULL, 
	state VARCHAR(32) NOT NULL, 
	host TEXT, 
	orders BIGINT NOT NULL, 
	has_disks BOOLEAN NOT NULL, 
	may_be_unbuilt BOOLEAN NOT NULL, 
	interfaces TEXT NOT NULL, 
	addresses TEXT NOT NULL, 
	hardware TEXT, 
	cdrom TEXT, 
	awaits_command BOOLEAN NOT NULL, 
	exit_status BIGINT, 
	charged_since DOUBLE, 
	unmoved_until DOUBLE, 
	CONSTRAINT pk_vms PRIMARY KEY (id), 
	CONSTRAINT fk_vms_job_id FOREIGN KEY(job_id) REFERENCES jobs (id)
);
INSERT INTO "vms" VALUES('3906a7c8-603d-41d4-89e7-a54d87bdc1f7',1,0,'running',NULL,0,0,0,'[]','[]',NULL,NULL,0,NULL,1.79822208864375352862e+09,NULL);
INSERT INTO "vms" VALUES('0442027a-af1f-495b-bf86-589578df43e4',2,0,'queued',NULL,0,0,0,'[]','[]',NULL,NULL,0,NULL,NULL,NULL);
CREATE TABLE zones (
	cluster_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	url TEXT NOT NULL, 
	token TEXT NOT NULL, 
	ca_file TEXT, 
	weight_offset DOUBLE NOT NULL, 
	weight_scale DOUBLE NOT NULL, 
	online BOOLEAN NOT NULL, 
	failures BIGINT NOT NULL, 
	last_error TEXT, 
	last_error_at DOUBLE, 
	seen_at DOUBLE NOT NULL, 
	poll_at DOUBLE NOT NULL, 
	summary TEXT NOT NULL, 
	CONSTRAINT pk_zones PRIMARY KEY (cluster_id), 
	CONSTRAINT uq_zones_name UNIQUE (name)
);
INSERT INTO "zones" VALUES('ac4c09c28206e7e35594aa6b342f5d0a','east','http://zone.invalid','vmq_7f86589578df43e413167ae8d9dceb37762833811a71a723',NULL,0.0,1.0,1,0,NULL,NULL,1.79822209364375352859e+09,1.79822209514375352858e+09,'{"accels":["tcg"],"archs":["x86_64"],"below":[],"capabilities":{"cpus":{"max":4,"min":4},"disk_mib":{"max":10240,"min":10240},"free_cpus":{"max":3,"min":3},"free_disk_mib":{"max":10239,"min":10239},"free_memory_mib":{"max":896,"min":896},"memory_mib":{"max":1024,"min":1024}},"cluster_id":"ac4c09c28206e7e35594aa6b342f5d0a","free":{"cpus":3,"disk_mib":10239,"memory_mib":896,"resources":{}},"hosts":1,"user":"hq"}');
CREATE INDEX ix_charges_end_at ON charges (end_at);
CREATE INDEX ix_charges_job_id ON charges (job_id);
CREATE INDEX ix_events_at ON events (at);
CREATE INDEX ix_events_job_id ON events (job_id);
CREATE INDEX ix_events_notify_at ON events (notify_at);
CREATE INDEX ix_folders_added_at ON folders (added_at);
CREATE INDEX ix_hosts_health ON hosts (health);
CREATE INDEX ix_images_name ON images (name);
CREATE INDEX ix_jobs_disk_expires_at ON jobs (disk_expires_at);
CREATE INDEX ix_jobs_expires_at ON jobs (expires_at);
CREATE INDEX ix_jobs_granted_hosts ON jobs (granted_hosts);
CREATE INDEX ix_jobs_in_queue_user ON jobs (in_queue, user);
CREATE INDEX ix_jobs_name_project ON jobs (name, project);
CREATE INDEX ix_jobs_state ON jobs (state);
CREATE UNIQUE INDEX ix_jobs_user_idempotency_key ON jobs (user, idempotency_key);
CREATE INDEX ix_jobs_warns_at ON jobs (warns_at);
CREATE INDEX ix_delegations_due_at ON delegations (due_at);
CREATE INDEX ix_delegations_is_open ON delegations (is_open);
CREATE INDEX ix_tokens_user ON tokens (user);
CREATE INDEX ix_vms_awaits_command ON vms (awaits_command);
CREATE INDEX ix_vms_job_id ON vms (job_id);
CREATE INDEX ix_bookings_host ON bookings (host);
CREATE INDEX ix_operations_ended_at ON operations (ended_at);
CREATE INDEX ix_operations_occupies ON operations (occupies);
CREATE INDEX ix_operations_send_at ON operations (send_at);
CREATE INDEX ix_operations_state_host ON operations (state, host);
CREATE INDEX ix_operations_vm_id ON operations (vm_id);
CREATE INDEX ix_jobs_change ON jobs (change);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',7);
COMMIT;
