BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE bookings (
	vm_id TEXT NOT NULL, 
	host TEXT NOT NULL, 
	active BOOLEAN NOT NULL, 
	saved_mib BIGINT NOT NULL, 
	serial BIGINT NOT NULL, 
	CONSTRAINT pk_bookings PRIMARY KEY (vm_id, host), 
	CONSTRAINT fk_bookings_host FOREIGN KEY(host) REFERENCES hosts (name), 
	CONSTRAINT fk_bookings_vm_id FOREIGN KEY(vm_id) REFERENCES vms (id)
);
INSERT INTO "bookings" VALUES('f72e2140-c304-4dfc-aa21-e5e812175688','a',1,0,3865470566400000002);
INSERT INTO "bookings" VALUES('35d497fb-212b-46b4-9e65-6acf0641169a','b',1,0,3865470566400000002);
INSERT INTO "bookings" VALUES('fb40d6ba-b2c8-4012-9c44-1ae614a7b8d9','b',0,0,3865470566400000028);
INSERT INTO "bookings" VALUES('2a9219af-1ece-4754-9758-de781ef34f8f','a',0,128,3865470566400000028);
INSERT INTO "bookings" VALUES('f48dc719-8711-425a-a2e2-256f5544f250','a',1,0,3865470566400000005);
INSERT INTO "bookings" VALUES('b916639c-bfc9-42a3-bc17-bbe948a75834','b',0,0,3865470566400000029);
INSERT INTO "bookings" VALUES('f48dc719-8711-425a-a2e2-256f5544f250','b',1,0,0);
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
INSERT INTO "charges" VALUES(1,3,'default','admin',1,128,1800000000.0,1800000601.0);
INSERT INTO "charges" VALUES(2,4,'default','admin',1,128,1800000000.0,1800000601.0);
INSERT INTO "charges" VALUES(3,5,'default','admin',1,128,1800000000.0,1800000601.0);
INSERT INTO "charges" VALUES(4,7,'default','admin',1,128,1800000000.0,1800000601.0);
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
INSERT INTO "cluster" VALUES('ac4c09c28206e7e35594aa6b342f5d0a',0,0,0,9,12,214080161753,0,1800000610.0,0.0,1800000610.0,1800000030.0);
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
INSERT INTO "events" VALUES(2,1800000000.0,'host',NULL,NULL,'a','admin',NULL,'host a was issued credentials',NULL,NULL);
INSERT INTO "events" VALUES(3,1800000000.0,'host',NULL,NULL,'a',NULL,NULL,'host a is up',NULL,NULL);
INSERT INTO "events" VALUES(4,1800000000.0,'host',NULL,NULL,'b','admin',NULL,'host b was issued credentials',NULL,NULL);
INSERT INTO "events" VALUES(5,1800000000.0,'host',NULL,NULL,'b',NULL,NULL,'host b is up',NULL,NULL);
INSERT INTO "events" VALUES(6,1800000000.0,'account',NULL,NULL,NULL,'admin',NULL,'project lab was added',NULL,NULL);
INSERT INTO "events" VALUES(7,1800000000.0,'account',NULL,NULL,NULL,'admin',NULL,'user ada was issued token 2',NULL,NULL);
INSERT INTO "events" VALUES(8,1800000000.0,'catalog',NULL,NULL,NULL,'admin',NULL,'image debian was added',NULL,NULL);
INSERT INTO "events" VALUES(9,1800000000.0,'host',NULL,NULL,'a',NULL,NULL,'host a was changed',NULL,NULL);
INSERT INTO "events" VALUES(10,1800000000.0,'host',NULL,NULL,'b',NULL,NULL,'host b is booked for maintenance from 2027-01-26T21:46:40Z to 2027-05-11T01:46:40Z',NULL,NULL);
INSERT INTO "events" VALUES(11,1800000000.0,'catalog',NULL,NULL,NULL,NULL,NULL,'network lan may be used by everyone',NULL,NULL);
INSERT INTO "events" VALUES(12,1800000000.0,'state',1,NULL,NULL,'ada','queued','job own is queued',NULL,NULL);
INSERT INTO "events" VALUES(13,1800000000.0,'state',1,NULL,'a',NULL,'starting','job own is starting',NULL,NULL);
INSERT INTO "events" VALUES(14,1800000000.0,'state',1,NULL,'a',NULL,'running','job own is running','started',NULL);
INSERT INTO "events" VALUES(15,1800000000.0,'state',2,NULL,NULL,'admin','queued','job build is queued',NULL,NULL);
INSERT INTO "events" VALUES(16,1800000000.0,'state',2,NULL,'b',NULL,'starting','job build is starting',NULL,NULL);
INSERT INTO "events" VALUES(17,1800000000.0,'state',2,NULL,'b',NULL,'running','job build is running','started',NULL);
INSERT INTO "events" VALUES(18,1800000000.0,'state',3,NULL,NULL,'admin','queued','job done is queued',NULL,NULL);
INSERT INTO "events" VALUES(19,1800000000.0,'state',3,NULL,'a',NULL,'starting','job done is starting',NULL,NULL);
INSERT INTO "events" VALUES(20,1800000000.0,'state',3,NULL,'a',NULL,'running','job done is running','started',NULL);
INSERT INTO "events" VALUES(21,1800000000.0,'state',4,NULL,NULL,'admin','queued','job crashed is queued',NULL,NULL);
INSERT INTO "events" VALUES(22,1800000000.0,'state',4,NULL,'b',NULL,'starting','job crashed is starting',NULL,NULL);
INSERT INTO "events" VALUES(23,1800000000.0,'state',4,NULL,'b',NULL,'running','job crashed is running','started',NULL);
INSERT INTO "events" VALUES(24,1800000000.0,'state',5,NULL,NULL,'admin','queued','job suspended is queued',NULL,NULL);
INSERT INTO "events" VALUES(25,1800000000.0,'state',5,NULL,'a',NULL,'starting','job suspended is starting',NULL,NULL);
INSERT INTO "events" VALUES(26,1800000000.0,'state',5,NULL,'a',NULL,'running','job suspended is running','started',NULL);
INSERT INTO "events" VALUES(27,1800000000.0,'state',6,NULL,NULL,'admin','queued','job moving is queued',NULL,NULL);
INSERT INTO "events" VALUES(28,1800000000.0,'state',6,NULL,'a',NULL,'starting','job moving is starting',NULL,NULL);
INSERT INTO "events" VALUES(29,1800000000.0,'state',6,NULL,'a',NULL,'running','job moving is running','started',NULL);
INSERT INTO "events" VALUES(30,1800000000.0,'state',7,NULL,NULL,'admin','queued','job stopped is queued',NULL,NULL);
INSERT INTO "events" VALUES(31,1800000000.0,'state',7,NULL,'b',NULL,'starting','job stopped is starting',NULL,NULL);
INSERT INTO "events" VALUES(32,1800000000.0,'state',7,NULL,'b',NULL,'running','job stopped is running','started',NULL);
INSERT INTO "events" VALUES(33,1800000600.0,'state',5,NULL,'a','admin','suspending','job suspended is suspending: it was suspended by admin',NULL,NULL);
INSERT INTO "events" VALUES(34,1800000600.0,'state',7,NULL,'b','admin','stopping','job stopped is stopping: it was shut down by admin',NULL,NULL);
INSERT INTO "events" VALUES(35,1800000600.0,'state',8,NULL,NULL,'ada','scheduled','job class is scheduled',NULL,NULL);
INSERT INTO "events" VALUES(36,1800000600.0,'state',9,NULL,NULL,NULL,'queued','job queued is queued',NULL,NULL);
INSERT INTO "events" VALUES(37,1800000601.0,'state',3,NULL,'a',NULL,'stopping','job done is stopping: the guest powered off',NULL,NULL);
INSERT INTO "events" VALUES(38,1800000601.0,'state',4,NULL,'b',NULL,'stopping','job crashed is stopping: the guest crashed, or went down with its host b',NULL,NULL);
INSERT INTO "events" VALUES(39,1800000601.0,'operation',5,'suspended','a',NULL,NULL,'suspend of suspended succeeded',NULL,NULL);
INSERT INTO "events" VALUES(40,1800000601.0,'state',5,NULL,'a',NULL,'suspended','job suspended is suspended: it was suspended by admin','suspended',NULL);
INSERT INTO "events" VALUES(41,1800000601.0,'state',4,NULL,'b',NULL,'failed','job crashed is failed: the guest crashed, or went down with its host b','failed',NULL);
INSERT INTO "events" VALUES(42,1800000601.0,'operation',7,'stopped','b',NULL,NULL,'shutdown of stopped succeeded',NULL,NULL);
INSERT INTO "events" VALUES(43,1800000601.0,'state',7,NULL,'b',NULL,'stopped','job stopped is stopped: it was shut down by admin',NULL,NULL);
INSERT INTO "events" VALUES(44,1800000601.0,'state',3,NULL,'a',NULL,'done','job done is done: the guest powered off',NULL,NULL);
INSERT INTO "events" VALUES(45,1800000610.0,'state',6,NULL,'a','admin','migrating','job moving is migrating',NULL,NULL);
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
INSERT INTO "hosts" VALUES('a','89e31b8d6df642eead428d31b11e1b16',1.79819229632194018363e+09,'31c07265f124533b0a58b6ab143c06fcfabc536841f35b047566bf42c87396fa','059d717f13b0b8258b4b2755f03d5a5a731fa4a956f78fa19192e54e78cd196c','8bed7a3c821dcd0734645e1254b3413be6efff5c1947f11d76d4477bcd4c1cbf',0,0,'naïve','{"rack":"3"}','[]','up',NULL,'[]',NULL,NULL,1800000000,'0.1.0','{"cpu_overcommit":1.0,"cpus":4,"disk_mib":10240,"disk_overcommit":1.0,"memory_mib":1024,"memory_overcommit":1.0,"resources":{}}','{"accel":"tcg","arch":"x86_64","bridges":[],"cpu_models":["Westmere"],"labels":{},"libvirt_version":"","machines":["pc-i440fx-7.2"],"networks":[],"qemu_version":"","shared_storage":null}',0,0,'["6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97"]',1);
INSERT INTO "hosts" VALUES('b','11a9d1b01fb8493e9c7d9a0506c7355b',1.79819229632753610614e+09,'a9e8adf8b5b25194a92a1f81862a399e0fc77532a2966e40e4c3b86b62e9ee04','414b15e4b48c3816f20215bc358aa4ceb4a90ee7a287901b6251304fbc7d81ce','e8f055b79ea5d3c178f807f9f2f85469ee65fb9637ace46e2d634253e82ae2b0',0,0,'','{}','[]','up',NULL,'[]',NULL,NULL,1800000000,'0.1.0','{"cpu_overcommit":1.0,"cpus":4,"disk_mib":10240,"disk_overcommit":1.0,"memory_mib":1024,"memory_overcommit":1.0,"resources":{}}','{"accel":"tcg","arch":"x86_64","bridges":[],"cpu_models":["Westmere"],"labels":{},"libvirt_version":"","machines":["pc-i440fx-7.2"],"networks":[],"qemu_version":"","shared_storage":null}',0,0,'["6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","a5df3fde7b200c3fa2791144c7e05c5c2bced4c6ad863d3a4cf76c972c1712f9"]',2);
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
INSERT INTO "images" VALUES(2,'debian',NULL,1,'a5df3fde7b200c3fa2791144c7e05c5c2bced4c6ad863d3a4cf76c972c1712f9','raw',8,'x86_64',1,128,1800000000.0);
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
	disk_expires_at DOUBLE, 
	CONSTRAINT pk_jobs PRIMARY KEY (id)
);
INSERT INTO "jobs" VALUES(1,'own','lab','ada',1800000000.0,NULL,'6c20b1a1d3478f2e2d221efb3255c7c5bbe12ef2bcf0a6b95b4efa1628b6e28c','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":true,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"lab","quota":"private","requeue":false,"resources":{},"ssh_keys":[],"time_s":null,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}','#cloud-config
','{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'running',NULL,3,1800000000.0,1800000000.0,NULL,0,1800000000.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1800000000.0,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(2,'build','default','admin',1800000000.0,NULL,'39ce456cd9956d584399ec5beebd418ae70258a045cdd65ceacc8bf778b29c4a','{"apart":false,"at":null,"command":{"argv":["make","test"],"boot_timeout_s":300,"env":{"CI":"1"},"folder":null,"results":[]},"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"debian","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"a5df3fde7b200c3fa2791144c7e05c5c2bced4c6ad863d3a4cf76c972c1712f9","size_bytes":8}','x86_64','[]',NULL,'running',NULL,2,1800000000.0,1800000000.0,NULL,0,1800000000.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1800000000.0,1800085800.0,1800086400.0,NULL);
INSERT INTO "jobs" VALUES(3,'done','default','admin',1800000000.0,NULL,'5c32eb65830c5460bf6a7fc443940f5683c44b414349fe7f46235e577d04c288','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'done','the guest powered off',4,1800000601.0,1800000000.0,1800000601.0,0,1800000000.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,601.0,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(4,'crashed','default','admin',1800000000.0,NULL,'373cae33d8120a44e69a99927ec33a7b7209ef9934768ca57907aa11e246fb05','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'failed','the guest crashed, or went down with its host b',4,1800000601.0,1800000000.0,1800000601.0,0,1800000000.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,601.0,NULL,NULL,NULL,1800087001.0);
INSERT INTO "jobs" VALUES(5,'suspended','default','admin',1800000000.0,NULL,'4d0bd61591a4384d15ecf26a29c0406b3611e4c9096555268f8306989fdb2ecf','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'suspended','it was suspended by admin',4,1800000601.0,1800000000.0,NULL,0,1800000000.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,601.0,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(6,'moving','default','admin',1800000000.0,NULL,'f0fd7d59849f999372a23c50d8f268aaca339a1d201bdb251a0c322d34d6c98b','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'migrating',NULL,3,1800000610.0,1800000000.0,NULL,0,1800000000.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1800000000.0,1800085800.0,1800086400.0,NULL);
INSERT INTO "jobs" VALUES(7,'stopped','default','admin',1800000000.0,NULL,'1f50e8dd559e18af682b1e70284ee2ef93eab32b76f6fcd529274e0896d0a0d2','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":true,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'stopped','it was shut down by admin',5,1800000601.0,1800000000.0,NULL,0,1800000000.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,601.0,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(8,'class','lab','ada',1800000600.0,NULL,'98a5aa4d48b0bc9c60a628651b77bf99bb57a6006b574337dec5335caab6a347','{"apart":false,"at":"2027-01-17T15:43:20Z","command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"lab","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":3600,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'scheduled','it is booked to start at 2027-01-17T15:43:20Z',2,1800000601.0,NULL,NULL,1,1800000600.0,'{"hosts":["b"],"start":1800200600.0}',NULL,1800200600.0,1,0,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(9,'queued','default','admin',1800000600.0,'key','0f2dfe91ca18b25d48a147aa8a625c3e5b3605321f7a4c74ef5df84ffe6b5bbf','{"apart":false,"at":null,"command":null,"count":4,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'queued','it needs 4 x 1 vCPU; there is room for 2 such VMs',2,1800000601.0,NULL,NULL,1,1800000600.0,NULL,NULL,NULL,1,0,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL);
CREATE TABLE maintenance (
	id INTEGER NOT NULL, 
	host TEXT NOT NULL, 
	start_at DOUBLE NOT NULL, 
	end_at DOUBLE NOT NULL, 
	note TEXT NOT NULL, 
	CONSTRAINT pk_maintenance PRIMARY KEY (id), 
	CONSTRAINT fk_maintenance_host FOREIGN KEY(host) REFERENCES hosts (name) ON DELETE CASCADE
);
INSERT INTO "maintenance" VALUES(1,'b',1801000000.0,1810000000.0,'fans');
CREATE TABLE networks (
	name TEXT NOT NULL, 
	kind VARCHAR(32) NOT NULL, 
	source TEXT, 
	projects TEXT, 
	CONSTRAINT pk_networks PRIMARY KEY (name)
);
INSERT INTO "networks" VALUES('default','user',NULL,NULL);
INSERT INTO "networks" VALUES('lan','bridge','br0',NULL);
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
INSERT INTO "operations" VALUES(1,'f72e2140-c304-4dfc-aa21-e5e812175688',NULL,'start','succeeded',1800000000.0,1800000000.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000000.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(2,'35d497fb-212b-46b4-9e65-6acf0641169a',NULL,'start','succeeded',1800000000.0,1800000000.0,NULL,NULL,NULL,'start','b',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000000.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(3,'0b59f4e6-2943-4f25-99d4-654fec8d4819',NULL,'start','succeeded',1800000000.0,1800000000.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000000.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(4,'fb40d6ba-b2c8-4012-9c44-1ae614a7b8d9',NULL,'start','succeeded',1800000000.0,1800000000.0,NULL,NULL,NULL,'start','b',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000000.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(5,'2a9219af-1ece-4754-9758-de781ef34f8f',NULL,'start','succeeded',1800000000.0,1800000000.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000000.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(6,'f48dc719-8711-425a-a2e2-256f5544f250',NULL,'start','succeeded',1800000000.0,1800000000.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000000.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(7,'b916639c-bfc9-42a3-bc17-bbe948a75834',NULL,'start','succeeded',1800000000.0,1800000000.0,NULL,NULL,NULL,'start','b',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000000.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(8,'2a9219af-1ece-4754-9758-de781ef34f8f',NULL,'suspend','succeeded',1800000600.0,1800000601.0,NULL,NULL,NULL,'suspend','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000600.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(9,'b916639c-bfc9-42a3-bc17-bbe948a75834',NULL,'shutdown','succeeded',1800000600.0,1800000601.0,NULL,NULL,NULL,'release','b',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000601.0,NULL,1,0,NULL,NULL,NULL,NULL,'stopped',1,1800000660.0,NULL,NULL);
INSERT INTO "operations" VALUES(10,'0b59f4e6-2943-4f25-99d4-654fec8d4819',NULL,'clean_up','succeeded',1800000601.0,1800000601.0,NULL,NULL,NULL,'destroy','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000601.0,NULL,1,0,NULL,NULL,NULL,NULL,'done',0,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(11,'fb40d6ba-b2c8-4012-9c44-1ae614a7b8d9',NULL,'clean_up','succeeded',1800000601.0,1800000601.0,NULL,NULL,NULL,'release','b',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000601.0,NULL,1,0,NULL,NULL,NULL,NULL,'failed',1,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(12,'f48dc719-8711-425a-a2e2-256f5544f250','f48dc719-8711-425a-a2e2-256f5544f250','migrate','pending',1800000610.0,NULL,NULL,NULL,NULL,'prepare_migration','b',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000610.0,1800000620.0,1,0,'a','b',NULL,0,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE projects (
	name TEXT NOT NULL, 
	terms TEXT NOT NULL, 
	CONSTRAINT pk_projects PRIMARY KEY (name)
);
INSERT INTO "projects" VALUES('default','{"max_advance_s":null,"max_cpus":null,"max_disk_mib":null,"max_memory_mib":null,"max_reserved_cpu_hours":null,"private_cpus":0,"private_memory_mib":0,"rights":[],"share":1.0,"ttl_s":86400}');
INSERT INTO "projects" VALUES('lab','{"max_advance_s":null,"max_cpus":null,"max_disk_mib":null,"max_memory_mib":null,"max_reserved_cpu_hours":null,"private_cpus":1,"private_memory_mib":128,"rights":["at"],"share":3,"ttl_s":86400}');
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
INSERT INTO "pulses" VALUES('a',3865470566400000038,3865470566400000029,1800000610.0,0.0,NULL,'[["f72e2140-c304-4dfc-aa21-e5e812175688",0.0,128,1,0,0,0,0],["f48dc719-8711-425a-a2e2-256f5544f250",0.0,128,1,0,0,0,0]]',0,NULL);
INSERT INTO "pulses" VALUES('b',3865470566400000038,0,1800000610.0,0.0,NULL,'[["35d497fb-212b-46b4-9e65-6acf0641169a",0.0,128,1,0,0,0,0]]',0,NULL);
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
INSERT INTO "tokens" VALUES(2,'ada','99875dc487dc57da469d4d91c936f486bfdeb62856189a94ded6dc8046b46abe',1800000000.0,NULL);
CREATE TABLE users (
	name TEXT NOT NULL, 
	admin BOOLEAN NOT NULL, 
	projects TEXT NOT NULL, 
	CONSTRAINT pk_users PRIMARY KEY (name)
);
INSERT INTO "users" VALUES('admin',1,'["default"]');
INSERT INTO "users" VALUES('ada',0,'["lab","default"]');
CREATE TABLE uses (
	project TEXT NOT NULL, 
	user TEXT NOT NULL, 
	cpu_s DOUBLE NOT NULL, 
	memory_mib_s DOUBLE NOT NULL, 
	as_of DOUBLE NOT NULL, 
	CONSTRAINT pk_uses PRIMARY KEY (project, user)
);
INSERT INTO "uses" VALUES('default','admin',2.40317226196622232229e+03,3.07606049531676457257e+05,1800000601.0);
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
INSERT INTO "vms" VALUES('f72e2140-c304-4dfc-aa21-e5e812175688',1,0,'running','a',1,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:ce","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000000.0,NULL);
INSERT INTO "vms" VALUES('35d497fb-212b-46b4-9e65-6acf0641169a',2,0,'running','b',1,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:cf","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,1,NULL,1800000000.0,NULL);
INSERT INTO "vms" VALUES('0b59f4e6-2943-4f25-99d4-654fec8d4819',3,0,'done','a',2,0,0,'[{"kind":"user","mac":"52:31:d8:2c:07:d0","network":"default","source":null}]','[]',NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('fb40d6ba-b2c8-4012-9c44-1ae614a7b8d9',4,0,'failed','b',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:d1","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('2a9219af-1ece-4754-9758-de781ef34f8f',5,0,'suspended','a',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:d2","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('f48dc719-8711-425a-a2e2-256f5544f250',6,0,'migrating','a',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:d3","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000000.0,NULL);
INSERT INTO "vms" VALUES('b916639c-bfc9-42a3-bc17-bbe948a75834',7,0,'stopped','b',3,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:d4","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('c18373f7-0431-428d-8650-1d7a135a5471',8,0,'scheduled',NULL,0,0,0,'[{"kind":"user","mac":"52:31:d8:2c:07:d5","network":"default","source":null}]','[]',NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('9ef384dd-9a6e-4785-839f-af42028ef10f',9,0,'queued',NULL,0,0,0,'[{"kind":"user","mac":"52:31:d8:2c:07:d6","network":"default","source":null}]','[]',NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('ba4d16ce-e683-40eb-a68e-778c499d7eea',9,1,'queued',NULL,0,0,0,'[{"kind":"user","mac":"52:31:d8:2c:07:d7","network":"default","source":null}]','[]',NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('a83c9803-3caa-4017-ac90-3eb8d13710d7',9,2,'queued',NULL,0,0,0,'[{"kind":"user","mac":"52:31:d8:2c:07:d8","network":"default","source":null}]','[]',NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('b14c1966-162b-43b5-8c0a-29d3d0e3f8c8',9,3,'queued',NULL,0,0,0,'[{"kind":"user","mac":"52:31:d8:2c:07:d9","network":"default","source":null}]','[]',NULL,NULL,0,NULL,NULL,NULL);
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
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',45);
COMMIT;
