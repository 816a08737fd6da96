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
INSERT INTO "bookings" VALUES('3c6e4d9e-a1a5-45cc-b72e-2140c304bdfc','a',1,0,3861652529452417026,0);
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
INSERT INTO "cluster" VALUES('ac4c09c28206e7e35594aa6b342f5d0a',0,0,0,1,1,214080161742,0,1.79822208864375352862e+09,0.0,1.79822208864375352862e+09,1.79822208864375352862e+09);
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
INSERT INTO "events" VALUES(2,1.79822208864375352862e+09,'host',NULL,NULL,'a','admin',NULL,'host a was issued credentials',NULL,NULL);
INSERT INTO "events" VALUES(3,1.79822208864375352862e+09,'host',NULL,NULL,'a',NULL,NULL,'host a is up',NULL,NULL);
INSERT INTO "events" VALUES(4,1.79822208864375352862e+09,'account',NULL,NULL,NULL,'admin',NULL,'user hq was issued token 2',NULL,NULL);
INSERT INTO "events" VALUES(5,1.79822208864375352862e+09,'state',1,NULL,NULL,'hq','queued','job delegated.a0d5f2.1 is queued',NULL,NULL);
INSERT INTO "events" VALUES(6,1.79822208864375352862e+09,'state',1,NULL,'a',NULL,'starting','job delegated.a0d5f2.1 is starting',NULL,NULL);
INSERT INTO "events" VALUES(7,1.79822208864375352862e+09,'state',1,NULL,'a',NULL,'running','job delegated.a0d5f2.1 is running','started',NULL);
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
INSERT INTO "hosts" VALUES('a','e18eaf1495e94aa59eeedf62f8057c39',1.79822208869224143025e+09,'31c07265f124533b0a58b6ab143c06fcfabc536841f35b047566bf42c87396fa','059d717f13b0b8258b4b2755f03d5a5a731fa4a956f78fa19192e54e78cd196c','8bed7a3c821dcd0734645e1254b3413be6efff5c1947f11d76d4477bcd4c1cbf',0,0,'','{}','[]','up',NULL,'[]',NULL,NULL,1798222088,'0.1.0','{"cpu_overcommit":1.0,"cpus":4,"disk_mib":10240,"disk_overcommit":1.0,"memory_mib":1024,"memory_overcommit":1.0,"resources":{}}','{"accel":"tcg","arch":"x86_64","bridges":[],"cpu_models":["Westmere"],"labels":{},"libvirt_version":"","machines":["pc-i440fx-7.2"],"networks":[],"qemu_version":"","shared_storage":null}',0,0,'[]',0);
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
INSERT INTO "jobs" VALUES(1,'delegated.a0d5f2.1','default','hq',1.79822208864375352862e+09,'a0d5f243b6aa49553e7e60282c90c4ca-3906a7c8-603d-41d4-89e7-a54d87bdc1f7','326dee669ca64dc7ad3eaf8f42d89ae03c26cec2a2989fa7e816da270cd8095d','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":["a0d5f243b6aa49553e7e60282c90c4ca"],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'running',NULL,2,1.79822208864375352862e+09,1.79822208864375352862e+09,NULL,0,1.79822208864375352862e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1.79822208864375352862e+09,1.79830788864375352856e+09,1.79830848864375352855e+09,NULL,3);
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
INSERT INTO "operations" VALUES(1,'3c6e4d9e-a1a5-45cc-b72e-2140c304bdfc',NULL,'start','succeeded',1.79822208864375352862e+09,1.79822208864375352862e+09,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.79822208864375352862e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE projects (
	name TEXT NOT NULL, 
	terms TEXT NOT NULL, 
	CONSTRAINT pk_projects PRIMARY KEY (name)
);
INSERT INTO "projects" VALUES('default','{"max_advance_s":null,"max_cpus":null,"max_disk_mib":null,"max_memory_mib":null,"max_reserved_cpu_hours":null,"private_cpus":0,"private_memory_mib":0,"rights":[],"share":1.0,"ttl_s":86400}');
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
INSERT INTO "pulses" VALUES('a',3861652529452417025,0,1.79822208864375352862e+09,0.0,NULL,'[]',0,NULL);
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
INSERT INTO "tokens" VALUES(2,'hq','a9e8adf8b5b25194a92a1f81862a399e0fc77532a2966e40e4c3b86b62e9ee04',1.79822208864375352862e+09,NULL);
CREATE TABLE users (
	name TEXT NOT NULL, 
	admin BOOLEAN NOT NULL, 
	projects TEXT NOT NULL, 
	CONSTRAINT pk_users PRIMARY KEY (name)
);
INSERT INTO "users" VALUES('admin',1,'["default"]');
INSERT INTO "users" VALUES('hq',0,'["default"]');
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
INSERT INTO "vms" VALUES('3c6e4d9e-a1a5-45cc-b72e-2140c304bdfc',1,0,'running','a',1,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:ce","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1.79822208864375352862e+09,NULL);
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
