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
INSERT INTO "bookings" VALUES('ec903eb8-d137-40d7-b14c-1966162bd3b5','a',1,0,3865470566400000002,0);
INSERT INTO "bookings" VALUES('4c0a29d3-d0e3-48c8-8116-0cabe56b11a0','a',1,0,3865470566400000003,0);
INSERT INTO "bookings" VALUES('45e54a00-9d49-459c-bf1e-5b7e7af4fbd3','a',0,0,3865470566400000016,0);
INSERT INTO "bookings" VALUES('2a371bde-2258-4855-aaf1-703e7a89f3ba','a',1,0,3865470566400000005,0);
INSERT INTO "bookings" VALUES('ccc5e930-4fc1-41ea-8f62-48912e96c138','a',0,0,3865470566400000047,0);
INSERT INTO "bookings" VALUES('7d2b9dcd-c163-418b-8422-ae72c3ed5917','a',1,0,3865470566400000049,0);
INSERT INTO "bookings" VALUES('d1189814-9ec4-43fe-a219-ef5160b805e0','a',0,128,3865470566400000050,0);
INSERT INTO "bookings" VALUES('d6650882-8e11-4bff-8b32-ceee02e6417d','a',0,0,3865470566400000052,0);
INSERT INTO "bookings" VALUES('1137eb1b-eb9d-4b4d-b7d9-1f8d03eb844a','full',0,0,3865470566400000034,0);
INSERT INTO "bookings" VALUES('721fbef6-4741-47cc-925f-6a9aa745178c','fenced',0,0,3865470566400000032,0);
INSERT INTO "bookings" VALUES('6d41a698-2178-45cc-a5e1-88627cfb2951','silent',1,0,3865470566400000032,0);
INSERT INTO "bookings" VALUES('72dd5d93-08bc-4a3d-8c08-534a5405122f','a',1,0,3865470566400000053,0);
INSERT INTO "bookings" VALUES('26f37b30-e4ac-4bd2-b581-cd2f5ce17008','fenced',0,0,3865470566400000034,0);
INSERT INTO "bookings" VALUES('72dd5d93-08bc-4a3d-8c08-534a5405122f','b',1,0,3865470566400000032,0);
INSERT INTO "bookings" VALUES('e6b3de9c-b875-46fb-b7d4-1aa8330b9342','full',0,128,3865470566400000051,0);
INSERT INTO "bookings" VALUES('7ceffd79-3d92-4f11-a0ba-fe167adac0ad','contended',1,128,3865470566400000040,0);
INSERT INTO "bookings" VALUES('b854f2c1-ab63-4621-ab05-74e038ee4826','full',1,0,3865470566400000052,0);
INSERT INTO "bookings" VALUES('f1738db4-507a-4a86-bdf5-8f4627099485','a',1,0,0,0);
INSERT INTO "bookings" VALUES('25e6c6cf-6fd7-493c-93e9-77d9846e1737','a',1,0,0,0);
INSERT INTO "bookings" VALUES('74ca23f3-4152-4f6b-b2e4-669441377446','a',1,0,3865470566400000104,0);
INSERT INTO "bookings" VALUES('064621e5-0608-42ad-9035-fd96907444d3','a',1,0,0,0);
INSERT INTO "bookings" VALUES('811a5873-c5a9-4e7e-90d7-05a99a7925a4','a',1,0,3865470566400000107,0);
INSERT INTO "bookings" VALUES('f1c00aff-cdfa-41b3-90a8-bcea0d8682fb','a',1,128,3865470566400000109,0);
INSERT INTO "bookings" VALUES('5a5a17cb-9a70-4c5b-b065-1615f5f30653','a',1,128,3865470566400000110,0);
INSERT INTO "bookings" VALUES('865adf9c-9f8f-471d-b49b-877c0c874a96','a',1,0,3865470566400000111,0);
INSERT INTO "bookings" VALUES('075651a1-3649-4455-8201-57d80eabbc30','a',0,0,3865470566400000113,0);
INSERT INTO "bookings" VALUES('2d95373e-5e46-4604-b2e0-42bb7fbe6245','a',1,0,3865470566400000114,0);
INSERT INTO "bookings" VALUES('5283fc1d-08b6-40b4-941a-703838563f5f','stubborn',1,0,3865470566400000076,0);
INSERT INTO "bookings" VALUES('38ca69cb-80b1-442b-9d16-215518ee166d','a',0,0,3865470566400000116,0);
INSERT INTO "bookings" VALUES('fabf7725-5f6c-46da-868b-9ab2478b0138','a',1,0,3865470566400000117,0);
INSERT INTO "bookings" VALUES('b175940b-c4cb-4ed1-a9e2-e892fd595ba2','a',1,0,0,0);
INSERT INTO "bookings" VALUES('32cff6e8-9ec1-4fef-ad32-c18858d8279a','a',1,128,3865470566400000120,0);
INSERT INTO "bookings" VALUES('ec163bae-ff75-4112-a899-d506328bdb1f','a',1,128,3865470566400000119,0);
INSERT INTO "bookings" VALUES('b05a8fa2-25e3-4230-80fe-389b5f8680d4','a',1,128,3865470566400000123,0);
INSERT INTO "bookings" VALUES('1fa77193-d65c-441e-954c-2664b1a16e17','a',1,128,3865470566400000122,0);
INSERT INTO "bookings" VALUES('be7dc15e-15d4-46d5-a123-03fb3433b51d','a',1,128,3865470566400000128,0);
INSERT INTO "bookings" VALUES('13fd5009-4452-429b-b7f8-890564b6d031','a',1,128,3865470566400000127,0);
INSERT INTO "bookings" VALUES('412506f6-fd43-4ff8-aa52-5a2f7b46d6b7','a',1,128,3865470566400000133,0);
INSERT INTO "bookings" VALUES('fa97b71f-890e-4f7a-9a57-e83551d826ba','a',1,128,3865470566400000132,0);
INSERT INTO "bookings" VALUES('9bbafdcc-6642-430f-b835-ddefb4b2e9ad','a',1,0,3865470566400000134,0);
INSERT INTO "bookings" VALUES('9bbafdcc-6642-430f-b835-ddefb4b2e9ad','b',1,0,0,0);
INSERT INTO "bookings" VALUES('3314d505-1d03-438b-955b-f56cdaa3df9e','a',1,0,3865470566400000135,0);
INSERT INTO "bookings" VALUES('3314d505-1d03-438b-955b-f56cdaa3df9e','b',1,0,3865470566400000077,0);
INSERT INTO "bookings" VALUES('1debfb19-6ab7-4dd5-a21c-8a4249cdeb11','a',1,0,3865470566400000140,0);
INSERT INTO "bookings" VALUES('1debfb19-6ab7-4dd5-a21c-8a4249cdeb11','b',1,0,3865470566400000078,0);
INSERT INTO "bookings" VALUES('79448838-8fbc-4c12-98ec-9ca57f5e124d','a',1,0,3865470566400000145,0);
INSERT INTO "bookings" VALUES('79448838-8fbc-4c12-98ec-9ca57f5e124d','b',1,0,3865470566400000080,0);
INSERT INTO "bookings" VALUES('98ddac59-e931-426f-a550-292e3f7aa00f','a',1,0,3865470566400000151,0);
INSERT INTO "bookings" VALUES('98ddac59-e931-426f-a550-292e3f7aa00f','b',1,0,3865470566400000082,0);
INSERT INTO "bookings" VALUES('6e52ee80-86e9-4577-8ab9-140a6e3cb398','a',1,0,3865470566400000152,0);
INSERT INTO "bookings" VALUES('6e52ee80-86e9-4577-8ab9-140a6e3cb398','b',1,0,3865470566400000083,0);
INSERT INTO "bookings" VALUES('70f9d519-00d7-46b3-81fa-fcfc48ad2a64','a',1,0,3865470566400000157,0);
INSERT INTO "bookings" VALUES('70f9d519-00d7-46b3-81fa-fcfc48ad2a64','b',1,0,3865470566400000085,0);
INSERT INTO "bookings" VALUES('2efb0833-c517-4842-be47-ca5b37ab86e7','a',1,0,3865470566400000158,0);
INSERT INTO "bookings" VALUES('2efb0833-c517-4842-be47-ca5b37ab86e7','b',1,0,3865470566400000086,0);
INSERT INTO "bookings" VALUES('cb064abb-0216-4078-8291-9cd6e868fde6','a',0,128,3865470566400000161,0);
INSERT INTO "bookings" VALUES('f6a321eb-ef59-4c91-b269-5f2b7d469cb2','a',0,128,3865470566400000163,0);
INSERT INTO "bookings" VALUES('f6a321eb-ef59-4c91-b269-5f2b7d469cb2','b',0,128,0,0);
INSERT INTO "bookings" VALUES('122c32ac-12fc-4234-b8bf-6ff7e7f070c4','a',0,128,3865470566400000166,0);
INSERT INTO "bookings" VALUES('122c32ac-12fc-4234-b8bf-6ff7e7f070c4','b',0,128,0,0);
INSERT INTO "bookings" VALUES('2b6ddc0e-b2da-44c9-a08f-1bad5d5c8028','a',0,128,3865470566400000169,0);
INSERT INTO "bookings" VALUES('2b6ddc0e-b2da-44c9-a08f-1bad5d5c8028','b',0,128,3865470566400000093,0);
INSERT INTO "bookings" VALUES('11bf6dd8-79d2-4529-b1cb-a1576b9f8b87','emptied',0,128,3865470566400000077,0);
INSERT INTO "bookings" VALUES('af0b2d40-34a9-411e-8552-c7986813e2eb','emptied',0,0,3865470566400000081,0);
INSERT INTO "bookings" VALUES('11bf6dd8-79d2-4529-b1cb-a1576b9f8b87','b',1,128,0,0);
INSERT INTO "bookings" VALUES('af0b2d40-34a9-411e-8552-c7986813e2eb','b',1,0,0,0);
INSERT INTO "bookings" VALUES('057e3b71-ab24-45aa-99f8-c02c4c526103','b',1,0,3865470566400000094,0);
INSERT INTO "bookings" VALUES('7571bc78-0a69-48ae-9f8f-ef686ed36ce6','b',1,0,3865470566400000095,0);
INSERT INTO "bookings" VALUES('5d5fb191-4b33-43df-a39e-33825e02e2ea','b',1,0,3865470566400000096,0);
INSERT INTO "bookings" VALUES('c0ecba4f-4381-40a6-a74a-6e5bdc0e7e63','b',1,0,3865470566400000098,0);
INSERT INTO "bookings" VALUES('68f670d6-0c89-49a8-831f-3d40220f4627','b',1,0,3865470566400000099,0);
INSERT INTO "bookings" VALUES('f77e838f-aac2-49b0-8a06-2f03997c3c75','b',1,0,3865470566400000100,0);
INSERT INTO "bookings" VALUES('9bd1d7bd-042e-4e14-8ea0-fe551a2930bd','b',1,0,3865470566400000101,0);
INSERT INTO "bookings" VALUES('f0c3b20b-ca85-488b-93f5-e747a4b78422','b',1,0,3865470566400000102,0);
INSERT INTO "bookings" VALUES('6fd432b7-85a9-4f4f-b718-556345c59cbf','b',0,0,3865470566400000105,0);
INSERT INTO "bookings" VALUES('1c4c176a-dbf8-42d4-85fb-9ca61c45aa14','b',0,0,3865470566400000108,0);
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
INSERT INTO "charges" VALUES(1,3,'default','admin',1,128,1800000000.0,1800000060.0);
INSERT INTO "charges" VALUES(2,5,'default','admin',1,128,1800000000.0,1800000600.0);
INSERT INTO "charges" VALUES(3,6,'default','admin',1,128,1800000000.0,1800000600.0);
INSERT INTO "charges" VALUES(4,7,'default','admin',1,128,1800000000.0,1800000600.0);
INSERT INTO "charges" VALUES(5,9,'default','admin',1,128,1800000000.0,1800000600.0);
INSERT INTO "charges" VALUES(6,10,'default','admin',1,128,1800000000.0,1800000600.0);
INSERT INTO "charges" VALUES(7,11,'default','admin',1,128,1800000000.0,1800000600.0);
INSERT INTO "charges" VALUES(8,14,'default','admin',1,128,1800000600.0,1800000680.0);
INSERT INTO "charges" VALUES(9,15,'default','admin',1,128,1800000600.0,1800000680.0);
INSERT INTO "charges" VALUES(10,17,'default','admin',1,128,1800000600.0,1800000680.0);
INSERT INTO "charges" VALUES(11,18,'default','admin',1,128,1800000680.0,1800000741.0);
INSERT INTO "charges" VALUES(12,25,'default','admin',1,128,1800000770.0,1800000770.0);
INSERT INTO "charges" VALUES(13,25,'default','admin',1,128,1800000770.0,1800000770.0);
INSERT INTO "charges" VALUES(14,26,'default','admin',1,128,1800000770.0,1800000770.0);
INSERT INTO "charges" VALUES(15,27,'default','admin',1,128,1800000770.0,1800000770.0);
INSERT INTO "charges" VALUES(16,28,'default','admin',1,128,1800000770.0,1800000770.0);
INSERT INTO "charges" VALUES(17,31,'default','admin',1,128,1800000770.0,1800000770.0);
INSERT INTO "charges" VALUES(18,34,'default','admin',1,128,1800000770.0,1800000770.0);
INSERT INTO "charges" VALUES(19,39,'default','admin',1,128,1800000770.0,1800000770.0);
INSERT INTO "charges" VALUES(20,39,'default','admin',1,128,1800000770.0,1800000770.0);
INSERT INTO "charges" VALUES(21,40,'default','admin',1,128,1800000770.0,1800000770.0);
INSERT INTO "charges" VALUES(22,40,'default','admin',1,128,1800000770.0,1800000770.0);
INSERT INTO "charges" VALUES(23,49,'default','admin',1,128,1.80000078019999027248e+09,1.80000078274998784062e+09);
INSERT INTO "charges" VALUES(24,50,'default','admin',1,128,1.80000078274998784062e+09,1.80000078274998784062e+09);
INSERT INTO "charges" VALUES(25,51,'default','admin',1,128,1.80000078274998784062e+09,1.80000078274998784062e+09);
INSERT INTO "charges" VALUES(26,52,'default','admin',1,128,1.80000078274998784062e+09,1.80000078274998784062e+09);
INSERT INTO "charges" VALUES(27,53,'default','admin',1,128,1.80000078274998784062e+09,1.80000078274998784062e+09);
INSERT INTO "charges" VALUES(28,54,'default','admin',1,128,1.80000078274998784062e+09,1.80000078274998784062e+09);
INSERT INTO "charges" VALUES(29,63,'default','admin',1,128,1.80000078274998784062e+09,1.80000078274998784062e+09);
INSERT INTO "charges" VALUES(30,64,'default','admin',1,128,1.80000078274998784062e+09,1.80000078274998784062e+09);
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
INSERT INTO "cluster" VALUES('ac4c09c28206e7e35594aa6b342f5d0a',0,0,0,64,145,214080161812,0,1.80000078274998784062e+09,0.0,1.80000078274998784062e+09,1800000020.0);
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
INSERT INTO "events" VALUES(6,1800000000.0,'host',NULL,NULL,'fenced','admin',NULL,'host fenced was issued credentials',NULL,NULL);
INSERT INTO "events" VALUES(7,1800000000.0,'host',NULL,NULL,'fenced',NULL,NULL,'host fenced is up',NULL,NULL);
INSERT INTO "events" VALUES(8,1800000000.0,'host',NULL,NULL,'full','admin',NULL,'host full was issued credentials',NULL,NULL);
INSERT INTO "events" VALUES(9,1800000000.0,'host',NULL,NULL,'full',NULL,NULL,'host full is up',NULL,NULL);
INSERT INTO "events" VALUES(10,1800000000.0,'host',NULL,NULL,'contended','admin',NULL,'host contended was issued credentials',NULL,NULL);
INSERT INTO "events" VALUES(11,1800000000.0,'host',NULL,NULL,'contended',NULL,NULL,'host contended is up',NULL,NULL);
INSERT INTO "events" VALUES(12,1800000000.0,'host',NULL,NULL,'stubborn','admin',NULL,'host stubborn was issued credentials',NULL,NULL);
INSERT INTO "events" VALUES(13,1800000000.0,'host',NULL,NULL,'stubborn',NULL,NULL,'host stubborn is up',NULL,NULL);
INSERT INTO "events" VALUES(14,1800000000.0,'host',NULL,NULL,'silent','admin',NULL,'host silent was issued credentials',NULL,NULL);
INSERT INTO "events" VALUES(15,1800000000.0,'host',NULL,NULL,'silent',NULL,NULL,'host silent is up',NULL,NULL);
INSERT INTO "events" VALUES(16,1800000000.0,'host',NULL,NULL,'emptied','admin',NULL,'host emptied was issued credentials',NULL,NULL);
INSERT INTO "events" VALUES(17,1800000000.0,'host',NULL,NULL,'emptied',NULL,NULL,'host emptied is up',NULL,NULL);
INSERT INTO "events" VALUES(18,1800000000.0,'host',NULL,NULL,'imageless','admin',NULL,'host imageless was issued credentials',NULL,NULL);
INSERT INTO "events" VALUES(19,1800000000.0,'host',NULL,NULL,'imageless',NULL,NULL,'host imageless is up',NULL,NULL);
INSERT INTO "events" VALUES(20,1800000000.0,'account',NULL,NULL,NULL,'admin',NULL,'project lab was added',NULL,NULL);
INSERT INTO "events" VALUES(21,1800000000.0,'account',NULL,NULL,NULL,'admin',NULL,'user ada was issued token 2',NULL,NULL);
INSERT INTO "events" VALUES(22,1800000000.0,'catalog',NULL,NULL,NULL,'admin',NULL,'image debian was added',NULL,NULL);
INSERT INTO "events" VALUES(23,1800000000.0,'catalog',NULL,NULL,NULL,'admin',NULL,'image disc was added',NULL,NULL);
INSERT INTO "events" VALUES(24,1800000000.0,'host',NULL,NULL,'a','admin',NULL,'host a was changed',NULL,NULL);
INSERT INTO "events" VALUES(25,1800000000.0,'host',NULL,NULL,'b','admin',NULL,'host b is booked for maintenance from 2027-01-26T21:46:40Z to 2027-05-11T01:46:40Z',NULL,NULL);
INSERT INTO "events" VALUES(26,1800000000.0,'catalog',NULL,NULL,NULL,'admin',NULL,'network lan may be used by everyone',NULL,NULL);
INSERT INTO "events" VALUES(27,1800000000.0,'state',1,NULL,NULL,'ada','queued','job private is queued',NULL,NULL);
INSERT INTO "events" VALUES(28,1800000000.0,'state',1,NULL,'a',NULL,'starting','job private is starting',NULL,NULL);
INSERT INTO "events" VALUES(29,1800000000.0,'state',1,NULL,'a',NULL,'running','job private is running','started',NULL);
INSERT INTO "events" VALUES(30,1800000000.0,'state',2,NULL,NULL,'admin','queued','job command is queued',NULL,NULL);
INSERT INTO "events" VALUES(31,1800000000.0,'state',2,NULL,'a',NULL,'starting','job command is starting',NULL,NULL);
INSERT INTO "events" VALUES(32,1800000000.0,'state',2,NULL,'a',NULL,'running','job command is running','started',NULL);
INSERT INTO "events" VALUES(33,1800000000.0,'state',3,NULL,NULL,'admin','queued','job timed-out is queued',NULL,NULL);
INSERT INTO "events" VALUES(34,1800000000.0,'state',3,NULL,'a',NULL,'starting','job timed-out is starting',NULL,NULL);
INSERT INTO "events" VALUES(35,1800000000.0,'state',3,NULL,'a',NULL,'running','job timed-out is running','started',NULL);
INSERT INTO "events" VALUES(36,1800000000.0,'state',4,NULL,NULL,'admin','queued','job time-limited is queued',NULL,NULL);
INSERT INTO "events" VALUES(37,1800000000.0,'state',4,NULL,'a',NULL,'starting','job time-limited is starting',NULL,NULL);
INSERT INTO "events" VALUES(38,1800000000.0,'state',4,NULL,'a',NULL,'running','job time-limited is running','started',NULL);
INSERT INTO "events" VALUES(39,1800000000.0,'state',5,NULL,NULL,'admin','queued','job done is queued',NULL,NULL);
INSERT INTO "events" VALUES(40,1800000000.0,'state',5,NULL,'a',NULL,'starting','job done is starting',NULL,NULL);
INSERT INTO "events" VALUES(41,1800000000.0,'state',5,NULL,'a',NULL,'running','job done is running','started',NULL);
INSERT INTO "events" VALUES(42,1800000000.0,'state',6,NULL,NULL,'admin','queued','job crashed is queued',NULL,NULL);
INSERT INTO "events" VALUES(43,1800000000.0,'state',6,NULL,'a',NULL,'starting','job crashed is starting',NULL,NULL);
INSERT INTO "events" VALUES(44,1800000000.0,'state',6,NULL,'a',NULL,'running','job crashed is running','started',NULL);
INSERT INTO "events" VALUES(45,1800000000.0,'state',7,NULL,NULL,'admin','queued','job cancelled is queued',NULL,NULL);
INSERT INTO "events" VALUES(46,1800000000.0,'state',7,NULL,'a',NULL,'starting','job cancelled is starting',NULL,NULL);
INSERT INTO "events" VALUES(47,1800000000.0,'state',7,NULL,'a',NULL,'running','job cancelled is running','started',NULL);
INSERT INTO "events" VALUES(48,1800000000.0,'state',8,NULL,NULL,'admin','queued','job paused is queued',NULL,NULL);
INSERT INTO "events" VALUES(49,1800000000.0,'state',8,NULL,'a',NULL,'starting','job paused is starting',NULL,NULL);
INSERT INTO "events" VALUES(50,1800000000.0,'state',8,NULL,'a',NULL,'running','job paused is running','started',NULL);
INSERT INTO "events" VALUES(51,1800000000.0,'state',9,NULL,NULL,'admin','queued','job suspended is queued',NULL,NULL);
INSERT INTO "events" VALUES(52,1800000000.0,'state',9,NULL,'a',NULL,'starting','job suspended is starting',NULL,NULL);
INSERT INTO "events" VALUES(53,1800000000.0,'state',9,NULL,'a',NULL,'running','job suspended is running','started',NULL);
INSERT INTO "events" VALUES(54,1800000000.0,'state',10,NULL,NULL,'admin','queued','job stopped is queued',NULL,NULL);
INSERT INTO "events" VALUES(55,1800000000.0,'state',10,NULL,'a',NULL,'starting','job stopped is starting',NULL,NULL);
INSERT INTO "events" VALUES(56,1800000000.0,'state',10,NULL,'a',NULL,'running','job stopped is running','started',NULL);
INSERT INTO "events" VALUES(57,1800000000.0,'state',11,NULL,NULL,'admin','queued','job queued-again is queued',NULL,NULL);
INSERT INTO "events" VALUES(58,1800000000.0,'state',11,NULL,'full',NULL,'starting','job queued-again is starting',NULL,NULL);
INSERT INTO "events" VALUES(59,1800000000.0,'state',11,NULL,'full',NULL,'running','job queued-again is running','started',NULL);
INSERT INTO "events" VALUES(60,1800000040.0,'warning',3,NULL,NULL,NULL,NULL,'job timed-out will run out of time in 20s; `vmq extend` may give it more','expiring',NULL);
INSERT INTO "events" VALUES(61,1800000060.0,'state',3,NULL,'a',NULL,'stopping','job timed-out is stopping: its time limit of 1m ran out',NULL,NULL);
INSERT INTO "events" VALUES(62,1800000060.0,'operation',3,'timed-out','a',NULL,NULL,'shutdown of timed-out succeeded',NULL,NULL);
INSERT INTO "events" VALUES(63,1800000060.0,'state',3,NULL,'a',NULL,'done','job timed-out is done: its time limit of 1m ran out',NULL,NULL);
INSERT INTO "events" VALUES(64,1800000600.0,'state',7,NULL,'a','admin','stopping','job cancelled is stopping: it was destroyed by admin',NULL,NULL);
INSERT INTO "events" VALUES(65,1800000600.0,'state',5,NULL,'a',NULL,'stopping','job done is stopping: the guest powered off',NULL,NULL);
INSERT INTO "events" VALUES(66,1800000600.0,'state',6,NULL,'a',NULL,'stopping','job crashed is stopping: the guest crashed, or went down with its host a',NULL,NULL);
INSERT INTO "events" VALUES(67,1800000600.0,'operation',7,'cancelled','a',NULL,NULL,'destroy of cancelled succeeded',NULL,NULL);
INSERT INTO "events" VALUES(68,1800000600.0,'state',7,NULL,'a',NULL,'cancelled','job cancelled is cancelled: it was destroyed by admin',NULL,NULL);
INSERT INTO "events" VALUES(69,1800000600.0,'state',6,NULL,'a',NULL,'failed','job crashed is failed: the guest crashed, or went down with its host a','failed',NULL);
INSERT INTO "events" VALUES(70,1800000600.0,'state',5,NULL,'a',NULL,'done','job done is done: the guest powered off',NULL,NULL);
INSERT INTO "events" VALUES(71,1800000600.0,'operation',8,'paused','a',NULL,NULL,'pause of paused succeeded',NULL,NULL);
INSERT INTO "events" VALUES(72,1800000600.0,'state',8,NULL,'a',NULL,'paused','job paused is paused',NULL,NULL);
INSERT INTO "events" VALUES(73,1800000600.0,'state',9,NULL,'a','admin','suspending','job suspended is suspending: it was suspended by admin',NULL,NULL);
INSERT INTO "events" VALUES(74,1800000600.0,'operation',9,'suspended','a',NULL,NULL,'suspend of suspended succeeded',NULL,NULL);
INSERT INTO "events" VALUES(75,1800000600.0,'state',9,NULL,'a',NULL,'suspended','job suspended is suspended: it was suspended by admin','suspended',NULL);
INSERT INTO "events" VALUES(76,1800000600.0,'state',10,NULL,'a','admin','stopping','job stopped is stopping: it was shut down by admin',NULL,NULL);
INSERT INTO "events" VALUES(77,1800000600.0,'operation',10,'stopped','a',NULL,NULL,'shutdown of stopped succeeded',NULL,NULL);
INSERT INTO "events" VALUES(78,1800000600.0,'state',10,NULL,'a',NULL,'stopped','job stopped is stopped: it was shut down by admin',NULL,NULL);
INSERT INTO "events" VALUES(79,1800000600.0,'state',11,NULL,'full','admin','stopping','job queued-again is stopping: it was shut down by admin',NULL,NULL);
INSERT INTO "events" VALUES(80,1800000600.0,'operation',11,'queued-again','full',NULL,NULL,'shutdown of queued-again succeeded',NULL,NULL);
INSERT INTO "events" VALUES(81,1800000600.0,'state',11,NULL,'full',NULL,'stopped','job queued-again is stopped: it was shut down by admin',NULL,NULL);
INSERT INTO "events" VALUES(82,1800000600.0,'state',12,NULL,NULL,'ada','scheduled','job scheduled is scheduled',NULL,NULL);
INSERT INTO "events" VALUES(83,1800000600.0,'state',13,NULL,NULL,'admin','queued','job held is queued',NULL,NULL);
INSERT INTO "events" VALUES(84,1800000600.0,'state',13,NULL,NULL,'admin','held','job held is held: it was held by admin',NULL,NULL);
INSERT INTO "events" VALUES(85,1800000600.0,'state',14,NULL,NULL,'admin','queued','job swept-and-kept is queued',NULL,NULL);
INSERT INTO "events" VALUES(86,1800000600.0,'state',14,NULL,'fenced',NULL,'starting','job swept-and-kept is starting',NULL,NULL);
INSERT INTO "events" VALUES(87,1800000600.0,'state',14,NULL,'fenced',NULL,'running','job swept-and-kept is running','started',NULL);
INSERT INTO "events" VALUES(88,1800000600.0,'state',15,NULL,NULL,'admin','queued','job swept-and-requeued is queued',NULL,NULL);
INSERT INTO "events" VALUES(89,1800000600.0,'state',15,NULL,'fenced',NULL,'starting','job swept-and-requeued is starting',NULL,NULL);
INSERT INTO "events" VALUES(90,1800000600.0,'state',15,NULL,'fenced',NULL,'running','job swept-and-requeued is running','started',NULL);
INSERT INTO "events" VALUES(91,1800000600.0,'state',16,NULL,NULL,'admin','queued','job unknown is queued',NULL,NULL);
INSERT INTO "events" VALUES(92,1800000600.0,'state',16,NULL,'silent',NULL,'starting','job unknown is starting',NULL,NULL);
INSERT INTO "events" VALUES(93,1800000600.0,'state',16,NULL,'silent',NULL,'running','job unknown is running','started',NULL);
INSERT INTO "events" VALUES(94,1800000600.0,'host',NULL,NULL,'b','admin',NULL,'host b is draining',NULL,NULL);
INSERT INTO "events" VALUES(95,1800000600.0,'state',17,NULL,NULL,'admin','queued','job lost-in-migration is queued',NULL,NULL);
INSERT INTO "events" VALUES(96,1800000600.0,'vm_state',17,'lost-in-migration-0','a',NULL,NULL,'VM lost-in-migration-0 is starting',NULL,NULL);
INSERT INTO "events" VALUES(97,1800000600.0,'vm_state',17,'lost-in-migration-1','fenced',NULL,NULL,'VM lost-in-migration-1 is starting',NULL,NULL);
INSERT INTO "events" VALUES(98,1800000600.0,'state',17,NULL,NULL,NULL,'starting','job lost-in-migration is starting',NULL,NULL);
INSERT INTO "events" VALUES(99,1800000600.0,'vm_state',17,'lost-in-migration-0','a',NULL,NULL,'VM lost-in-migration-0 is running',NULL,NULL);
INSERT INTO "events" VALUES(100,1800000600.0,'vm_state',17,'lost-in-migration-1','fenced',NULL,NULL,'VM lost-in-migration-1 is running',NULL,NULL);
INSERT INTO "events" VALUES(101,1800000600.0,'state',17,NULL,NULL,NULL,'running','job lost-in-migration is running','started',NULL);
INSERT INTO "events" VALUES(102,1800000600.0,'host',NULL,NULL,'b','admin',NULL,'host b is no longer draining',NULL,NULL);
INSERT INTO "events" VALUES(103,1800000600.0,'vm_state',17,'lost-in-migration-0','a','admin',NULL,'VM lost-in-migration-0 is migrating',NULL,NULL);
INSERT INTO "events" VALUES(104,1800000600.0,'state',17,NULL,NULL,'admin','migrating','job lost-in-migration is migrating',NULL,NULL);
INSERT INTO "events" VALUES(105,1800000660.0,'host',NULL,NULL,'fenced',NULL,NULL,'host fenced is down: it has sent no heartbeat for over 1m',NULL,NULL);
INSERT INTO "events" VALUES(106,1800000660.0,'state',14,NULL,'fenced',NULL,'unknown','job swept-and-kept is unknown',NULL,NULL);
INSERT INTO "events" VALUES(107,1800000660.0,'state',15,NULL,'fenced',NULL,'unknown','job swept-and-requeued is unknown',NULL,NULL);
INSERT INTO "events" VALUES(108,1800000660.0,'state',17,NULL,NULL,NULL,'unknown','job lost-in-migration is unknown',NULL,NULL);
INSERT INTO "events" VALUES(109,1800000660.0,'host',NULL,NULL,'silent',NULL,NULL,'host silent is down: it has sent no heartbeat for over 1m',NULL,NULL);
INSERT INTO "events" VALUES(110,1800000660.0,'state',16,NULL,'silent',NULL,'unknown','job unknown is unknown',NULL,NULL);
INSERT INTO "events" VALUES(111,1800000680.0,'host',NULL,NULL,'fenced','admin',NULL,'host fenced is fenced: admin confirmed that it is off',NULL,NULL);
INSERT INTO "events" VALUES(112,1800000680.0,'lost',14,NULL,NULL,'admin',NULL,'job swept-and-kept will be stopped: its host fenced was fenced','failed',NULL);
INSERT INTO "events" VALUES(113,1800000680.0,'state',14,NULL,'fenced','admin','stopping','job swept-and-kept is stopping: its host fenced was fenced',NULL,NULL);
INSERT INTO "events" VALUES(114,1800000680.0,'lost',15,NULL,NULL,'admin',NULL,'job swept-and-requeued will be queued: its host fenced was fenced','failed',NULL);
INSERT INTO "events" VALUES(115,1800000680.0,'state',15,NULL,'fenced','admin','stopping','job swept-and-requeued is stopping: its host fenced was fenced',NULL,NULL);
INSERT INTO "events" VALUES(116,1800000680.0,'vm_state',17,'lost-in-migration-1','fenced','admin',NULL,'VM lost-in-migration-1 is stopping',NULL,NULL);
INSERT INTO "events" VALUES(117,1800000680.0,'state',17,NULL,NULL,'admin','migrating','job lost-in-migration is migrating: its host fenced was fenced',NULL,NULL);
INSERT INTO "events" VALUES(118,1800000680.0,'state',14,NULL,'fenced','admin','stopped','job swept-and-kept is stopped: its host fenced was fenced',NULL,NULL);
INSERT INTO "events" VALUES(119,1800000680.0,'state',15,NULL,NULL,'admin','queued','job swept-and-requeued is queued: its host fenced was fenced',NULL,NULL);
INSERT INTO "events" VALUES(120,1800000680.0,'vm_state',17,'lost-in-migration-1','fenced','admin',NULL,'VM lost-in-migration-1 is failed',NULL,NULL);
INSERT INTO "events" VALUES(121,1800000680.0,'state',18,NULL,NULL,'admin','queued','job preempted is queued',NULL,NULL);
INSERT INTO "events" VALUES(122,1800000680.0,'state',18,NULL,'full',NULL,'starting','job preempted is starting',NULL,NULL);
INSERT INTO "events" VALUES(123,1800000680.0,'state',18,NULL,'full',NULL,'running','job preempted is running','started',NULL);
INSERT INTO "events" VALUES(124,1800000680.0,'state',19,NULL,NULL,'admin','queued','job being-preempted is queued',NULL,NULL);
INSERT INTO "events" VALUES(125,1800000680.0,'state',19,NULL,'contended',NULL,'starting','job being-preempted is starting',NULL,NULL);
INSERT INTO "events" VALUES(126,1800000680.0,'state',19,NULL,'contended',NULL,'running','job being-preempted is running','started',NULL);
INSERT INTO "events" VALUES(127,1800000740.0,'state',20,NULL,NULL,'admin','queued','job urgent is queued',NULL,NULL);
INSERT INTO "events" VALUES(128,1800000741.0,'state',18,NULL,'full',NULL,'suspending','job preempted is suspending: it made way for job 20',NULL,NULL);
INSERT INTO "events" VALUES(129,1800000741.0,'operation',18,'preempted','full',NULL,NULL,'suspend of preempted succeeded',NULL,NULL);
INSERT INTO "events" VALUES(130,1800000741.0,'state',18,NULL,'full',NULL,'suspended','job preempted is suspended: it made way for job 20','suspended',NULL);
INSERT INTO "events" VALUES(131,1800000741.0,'state',20,NULL,'full',NULL,'starting','job urgent is starting',NULL,NULL);
INSERT INTO "events" VALUES(132,1800000741.0,'state',20,NULL,'full',NULL,'running','job urgent is running','started',NULL);
INSERT INTO "events" VALUES(133,1800000770.0,'state',11,NULL,'full','admin','queued','job queued-again is queued',NULL,NULL);
INSERT INTO "events" VALUES(134,1800000770.0,'state',21,NULL,NULL,'admin','queued','job queued is queued',NULL,NULL);
INSERT INTO "events" VALUES(135,1800000770.0,'state',22,NULL,NULL,'admin','queued','job more-urgent is queued',NULL,NULL);
INSERT INTO "events" VALUES(136,1800000770.0,'state',19,NULL,'contended',NULL,'suspending','job being-preempted is suspending: it made way for job 22',NULL,NULL);
INSERT INTO "events" VALUES(137,1800000770.0,'state',23,NULL,NULL,'admin','queued','job starting is queued',NULL,NULL);
INSERT INTO "events" VALUES(138,1800000770.0,'state',24,NULL,NULL,'admin','queued','job first-start-fails is queued',NULL,NULL);
INSERT INTO "events" VALUES(139,1800000770.0,'state',23,NULL,'a',NULL,'starting','job starting is starting',NULL,NULL);
INSERT INTO "events" VALUES(140,1800000770.0,'state',24,NULL,'a',NULL,'starting','job first-start-fails is starting',NULL,NULL);
INSERT INTO "events" VALUES(141,1800000770.0,'state',25,NULL,NULL,'admin','queued','job last-attempt-fails is queued',NULL,NULL);
INSERT INTO "events" VALUES(142,1800000770.0,'state',25,NULL,'a',NULL,'starting','job last-attempt-fails is starting',NULL,NULL);
INSERT INTO "events" VALUES(143,1800000770.0,'operation',25,'last-attempt-fails','a',NULL,NULL,'start of last-attempt-fails failed: libvirt: hypervisor.start went wrong',NULL,NULL);
INSERT INTO "events" VALUES(144,1800000770.0,'state',25,NULL,'a',NULL,'stopping','job last-attempt-fails is stopping: could not start on a: libvirt: hypervisor.start went wrong',NULL,NULL);
INSERT INTO "events" VALUES(145,1800000770.0,'state',25,NULL,NULL,NULL,'queued','job last-attempt-fails is queued: could not start on a: libvirt: hypervisor.start went wrong',NULL,NULL);
INSERT INTO "events" VALUES(146,1800000770.0,'state',25,NULL,'a',NULL,'starting','job last-attempt-fails is starting',NULL,NULL);
INSERT INTO "events" VALUES(147,1800000770.0,'operation',25,'last-attempt-fails','a',NULL,NULL,'start of last-attempt-fails failed: libvirt: hypervisor.start went wrong',NULL,NULL);
INSERT INTO "events" VALUES(148,1800000770.0,'state',25,NULL,'a',NULL,'stopping','job last-attempt-fails is stopping: could not start on a: libvirt: hypervisor.start went wrong',NULL,NULL);
INSERT INTO "events" VALUES(149,1800000770.0,'state',26,NULL,NULL,'admin','queued','job restarting is queued',NULL,NULL);
INSERT INTO "events" VALUES(150,1800000770.0,'state',26,NULL,'a',NULL,'starting','job restarting is starting',NULL,NULL);
INSERT INTO "events" VALUES(151,1800000770.0,'state',25,NULL,NULL,NULL,'queued','job last-attempt-fails is queued: could not start on a: libvirt: hypervisor.start went wrong',NULL,NULL);
INSERT INTO "events" VALUES(152,1800000770.0,'state',25,NULL,'a',NULL,'starting','job last-attempt-fails is starting',NULL,NULL);
INSERT INTO "events" VALUES(153,1800000770.0,'state',26,NULL,'a',NULL,'running','job restarting is running','started',NULL);
INSERT INTO "events" VALUES(154,1800000770.0,'state',26,NULL,'a','admin','stopping','job restarting is stopping: it was shut down by admin',NULL,NULL);
INSERT INTO "events" VALUES(155,1800000770.0,'operation',26,'restarting','a',NULL,NULL,'shutdown of restarting succeeded',NULL,NULL);
INSERT INTO "events" VALUES(156,1800000770.0,'state',26,NULL,'a',NULL,'stopped','job restarting is stopped: it was shut down by admin',NULL,NULL);
INSERT INTO "events" VALUES(157,1800000770.0,'state',26,NULL,'a','admin','queued','job restarting is queued',NULL,NULL);
INSERT INTO "events" VALUES(158,1800000770.0,'state',26,NULL,'a',NULL,'starting','job restarting is starting',NULL,NULL);
INSERT INTO "events" VALUES(159,1800000770.0,'state',27,NULL,NULL,'admin','queued','job restart-fails is queued',NULL,NULL);
INSERT INTO "events" VALUES(160,1800000770.0,'state',27,NULL,'a',NULL,'starting','job restart-fails is starting',NULL,NULL);
INSERT INTO "events" VALUES(161,1800000770.0,'state',27,NULL,'a',NULL,'running','job restart-fails is running','started',NULL);
INSERT INTO "events" VALUES(162,1800000770.0,'state',27,NULL,'a','admin','stopping','job restart-fails is stopping: it was shut down by admin',NULL,NULL);
INSERT INTO "events" VALUES(163,1800000770.0,'operation',27,'restart-fails','a',NULL,NULL,'shutdown of restart-fails succeeded',NULL,NULL);
INSERT INTO "events" VALUES(164,1800000770.0,'state',27,NULL,'a',NULL,'stopped','job restart-fails is stopped: it was shut down by admin',NULL,NULL);
INSERT INTO "events" VALUES(165,1800000770.0,'state',27,NULL,'a','admin','queued','job restart-fails is queued',NULL,NULL);
INSERT INTO "events" VALUES(166,1800000770.0,'state',27,NULL,'a',NULL,'starting','job restart-fails is starting',NULL,NULL);
INSERT INTO "events" VALUES(167,1800000770.0,'state',28,NULL,NULL,'admin','queued','job resuming is queued',NULL,NULL);
INSERT INTO "events" VALUES(168,1800000770.0,'state',28,NULL,'a',NULL,'starting','job resuming is starting',NULL,NULL);
INSERT INTO "events" VALUES(169,1800000770.0,'state',28,NULL,'a',NULL,'running','job resuming is running','started',NULL);
INSERT INTO "events" VALUES(170,1800000770.0,'state',28,NULL,'a','admin','suspending','job resuming is suspending: it was suspended by admin',NULL,NULL);
INSERT INTO "events" VALUES(171,1800000770.0,'operation',28,'resuming','a',NULL,NULL,'suspend of resuming succeeded',NULL,NULL);
INSERT INTO "events" VALUES(172,1800000770.0,'state',28,NULL,'a',NULL,'suspended','job resuming is suspended: it was suspended by admin','suspended',NULL);
INSERT INTO "events" VALUES(173,1800000770.0,'state',28,NULL,'a',NULL,'resuming','job resuming is resuming',NULL,NULL);
INSERT INTO "events" VALUES(174,1800000770.0,'state',29,NULL,NULL,'admin','queued','job suspending is queued',NULL,NULL);
INSERT INTO "events" VALUES(175,1800000770.0,'state',29,NULL,'a',NULL,'starting','job suspending is starting',NULL,NULL);
INSERT INTO "events" VALUES(176,1800000770.0,'state',29,NULL,'a',NULL,'running','job suspending is running','started',NULL);
INSERT INTO "events" VALUES(177,1800000770.0,'state',29,NULL,'a','admin','suspending','job suspending is suspending: it was suspended by admin',NULL,NULL);
INSERT INTO "events" VALUES(178,1800000770.0,'state',30,NULL,NULL,'admin','queued','job shutting-down is queued',NULL,NULL);
INSERT INTO "events" VALUES(179,1800000770.0,'state',30,NULL,'a',NULL,'starting','job shutting-down is starting',NULL,NULL);
INSERT INTO "events" VALUES(180,1800000770.0,'state',30,NULL,'a',NULL,'running','job shutting-down is running','started',NULL);
INSERT INTO "events" VALUES(181,1800000770.0,'state',30,NULL,'a','admin','stopping','job shutting-down is stopping: it was shut down by admin',NULL,NULL);
INSERT INTO "events" VALUES(182,1800000770.0,'state',31,NULL,NULL,'admin','queued','job releasing is queued',NULL,NULL);
INSERT INTO "events" VALUES(183,1800000770.0,'state',31,NULL,'a',NULL,'starting','job releasing is starting',NULL,NULL);
INSERT INTO "events" VALUES(184,1800000770.0,'state',31,NULL,'a',NULL,'running','job releasing is running','started',NULL);
INSERT INTO "events" VALUES(185,1800000770.0,'state',31,NULL,'a','admin','stopping','job releasing is stopping: it was shut down by admin',NULL,NULL);
INSERT INTO "events" VALUES(186,1800000770.0,'state',32,NULL,NULL,'admin','queued','job destroying is queued',NULL,NULL);
INSERT INTO "events" VALUES(187,1800000770.0,'state',32,NULL,'a',NULL,'starting','job destroying is starting',NULL,NULL);
INSERT INTO "events" VALUES(188,1800000770.0,'state',32,NULL,'a',NULL,'running','job destroying is running','started',NULL);
INSERT INTO "events" VALUES(189,1800000770.0,'state',32,NULL,'a','admin','stopping','job destroying is stopping: it was destroyed by admin',NULL,NULL);
INSERT INTO "events" VALUES(190,1800000770.0,'state',33,NULL,NULL,'admin','queued','job ignores-the-button is queued',NULL,NULL);
INSERT INTO "events" VALUES(191,1800000770.0,'state',33,NULL,'stubborn',NULL,'starting','job ignores-the-button is starting',NULL,NULL);
INSERT INTO "events" VALUES(192,1800000770.0,'state',33,NULL,'stubborn',NULL,'running','job ignores-the-button is running','started',NULL);
INSERT INTO "events" VALUES(193,1800000770.0,'state',33,NULL,'stubborn','admin','stopping','job ignores-the-button is stopping: it was shut down by admin',NULL,NULL);
INSERT INTO "events" VALUES(194,1800000770.0,'state',34,NULL,NULL,'admin','queued','job cleaning-up is queued',NULL,NULL);
INSERT INTO "events" VALUES(195,1800000770.0,'state',34,NULL,'a',NULL,'starting','job cleaning-up is starting',NULL,NULL);
INSERT INTO "events" VALUES(196,1800000770.0,'state',34,NULL,'a',NULL,'running','job cleaning-up is running','started',NULL);
INSERT INTO "events" VALUES(197,1800000770.0,'state',35,NULL,NULL,'admin','scheduled','job prefetching is scheduled',NULL,NULL);
INSERT INTO "events" VALUES(198,1800000770.0,'state',34,NULL,'a',NULL,'stopping','job cleaning-up is stopping: the guest crashed, or went down with its host a',NULL,NULL);
INSERT INTO "events" VALUES(199,1800000770.0,'state',36,NULL,NULL,'admin','queued','job gang-fails-to-start is queued',NULL,NULL);
INSERT INTO "events" VALUES(200,1800000770.0,'state',37,NULL,NULL,'admin','queued','job gang-suspending is queued',NULL,NULL);
INSERT INTO "events" VALUES(201,1800000770.0,'vm_state',36,'gang-fails-to-start-0','a',NULL,NULL,'VM gang-fails-to-start-0 is starting',NULL,NULL);
INSERT INTO "events" VALUES(202,1800000770.0,'vm_state',36,'gang-fails-to-start-1','a',NULL,NULL,'VM gang-fails-to-start-1 is starting',NULL,NULL);
INSERT INTO "events" VALUES(203,1800000770.0,'state',36,NULL,NULL,NULL,'starting','job gang-fails-to-start is starting',NULL,NULL);
INSERT INTO "events" VALUES(204,1800000770.0,'vm_state',37,'gang-suspending-0','a',NULL,NULL,'VM gang-suspending-0 is starting',NULL,NULL);
INSERT INTO "events" VALUES(205,1800000770.0,'vm_state',37,'gang-suspending-1','a',NULL,NULL,'VM gang-suspending-1 is starting',NULL,NULL);
INSERT INTO "events" VALUES(206,1800000770.0,'state',37,NULL,NULL,NULL,'starting','job gang-suspending is starting',NULL,NULL);
INSERT INTO "events" VALUES(207,1800000770.0,'vm_state',36,'gang-fails-to-start-0','a',NULL,NULL,'VM gang-fails-to-start-0 is running',NULL,NULL);
INSERT INTO "events" VALUES(208,1800000770.0,'vm_state',37,'gang-suspending-0','a',NULL,NULL,'VM gang-suspending-0 is running',NULL,NULL);
INSERT INTO "events" VALUES(209,1800000770.0,'vm_state',37,'gang-suspending-1','a',NULL,NULL,'VM gang-suspending-1 is running',NULL,NULL);
INSERT INTO "events" VALUES(210,1800000770.0,'state',37,NULL,NULL,NULL,'running','job gang-suspending is running','started',NULL);
INSERT INTO "events" VALUES(211,1800000770.0,'vm_state',37,'gang-suspending-0','a','admin',NULL,'VM gang-suspending-0 is suspending',NULL,NULL);
INSERT INTO "events" VALUES(212,1800000770.0,'vm_state',37,'gang-suspending-1','a','admin',NULL,'VM gang-suspending-1 is suspending',NULL,NULL);
INSERT INTO "events" VALUES(213,1800000770.0,'state',37,NULL,NULL,'admin','suspending','job gang-suspending is suspending: it was suspended by admin',NULL,NULL);
INSERT INTO "events" VALUES(214,1800000770.0,'operation',37,'gang-suspending-0','a',NULL,NULL,'suspend of gang-suspending-0 succeeded',NULL,NULL);
INSERT INTO "events" VALUES(215,1800000770.0,'vm_state',37,'gang-suspending-0','a',NULL,NULL,'VM gang-suspending-0 is suspended',NULL,NULL);
INSERT INTO "events" VALUES(216,1800000770.0,'state',38,NULL,NULL,'admin','queued','job gang-fails-to-suspend is queued',NULL,NULL);
INSERT INTO "events" VALUES(217,1800000770.0,'vm_state',38,'gang-fails-to-suspend-0','a',NULL,NULL,'VM gang-fails-to-suspend-0 is starting',NULL,NULL);
INSERT INTO "events" VALUES(218,1800000770.0,'vm_state',38,'gang-fails-to-suspend-1','a',NULL,NULL,'VM gang-fails-to-suspend-1 is starting',NULL,NULL);
INSERT INTO "events" VALUES(219,1800000770.0,'state',38,NULL,NULL,NULL,'starting','job gang-fails-to-suspend is starting',NULL,NULL);
INSERT INTO "events" VALUES(220,1800000770.0,'vm_state',38,'gang-fails-to-suspend-0','a',NULL,NULL,'VM gang-fails-to-suspend-0 is running',NULL,NULL);
INSERT INTO "events" VALUES(221,1800000770.0,'vm_state',38,'gang-fails-to-suspend-1','a',NULL,NULL,'VM gang-fails-to-suspend-1 is running',NULL,NULL);
INSERT INTO "events" VALUES(222,1800000770.0,'state',38,NULL,NULL,NULL,'running','job gang-fails-to-suspend is running','started',NULL);
INSERT INTO "events" VALUES(223,1800000770.0,'vm_state',38,'gang-fails-to-suspend-0','a','admin',NULL,'VM gang-fails-to-suspend-0 is suspending',NULL,NULL);
INSERT INTO "events" VALUES(224,1800000770.0,'vm_state',38,'gang-fails-to-suspend-1','a','admin',NULL,'VM gang-fails-to-suspend-1 is suspending',NULL,NULL);
INSERT INTO "events" VALUES(225,1800000770.0,'state',38,NULL,NULL,'admin','suspending','job gang-fails-to-suspend is suspending: it was suspended by admin',NULL,NULL);
INSERT INTO "events" VALUES(226,1800000770.0,'operation',38,'gang-fails-to-suspend-0','a',NULL,NULL,'suspend of gang-fails-to-suspend-0 succeeded',NULL,NULL);
INSERT INTO "events" VALUES(227,1800000770.0,'vm_state',38,'gang-fails-to-suspend-0','a',NULL,NULL,'VM gang-fails-to-suspend-0 is suspended',NULL,NULL);
INSERT INTO "events" VALUES(228,1800000770.0,'state',39,NULL,NULL,'admin','queued','job gang-resuming is queued',NULL,NULL);
INSERT INTO "events" VALUES(229,1800000770.0,'vm_state',39,'gang-resuming-0','a',NULL,NULL,'VM gang-resuming-0 is starting',NULL,NULL);
INSERT INTO "events" VALUES(230,1800000770.0,'vm_state',39,'gang-resuming-1','a',NULL,NULL,'VM gang-resuming-1 is starting',NULL,NULL);
INSERT INTO "events" VALUES(231,1800000770.0,'state',39,NULL,NULL,NULL,'starting','job gang-resuming is starting',NULL,NULL);
INSERT INTO "events" VALUES(232,1800000770.0,'vm_state',39,'gang-resuming-0','a',NULL,NULL,'VM gang-resuming-0 is running',NULL,NULL);
INSERT INTO "events" VALUES(233,1800000770.0,'vm_state',39,'gang-resuming-1','a',NULL,NULL,'VM gang-resuming-1 is running',NULL,NULL);
INSERT INTO "events" VALUES(234,1800000770.0,'state',39,NULL,NULL,NULL,'running','job gang-resuming is running','started',NULL);
INSERT INTO "events" VALUES(235,1800000770.0,'vm_state',39,'gang-resuming-0','a','admin',NULL,'VM gang-resuming-0 is suspending',NULL,NULL);
INSERT INTO "events" VALUES(236,1800000770.0,'vm_state',39,'gang-resuming-1','a','admin',NULL,'VM gang-resuming-1 is suspending',NULL,NULL);
INSERT INTO "events" VALUES(237,1800000770.0,'state',39,NULL,NULL,'admin','suspending','job gang-resuming is suspending: it was suspended by admin',NULL,NULL);
INSERT INTO "events" VALUES(238,1800000770.0,'operation',39,'gang-resuming-0','a',NULL,NULL,'suspend of gang-resuming-0 succeeded',NULL,NULL);
INSERT INTO "events" VALUES(239,1800000770.0,'vm_state',39,'gang-resuming-0','a',NULL,NULL,'VM gang-resuming-0 is suspended',NULL,NULL);
INSERT INTO "events" VALUES(240,1800000770.0,'operation',39,'gang-resuming-1','a',NULL,NULL,'suspend of gang-resuming-1 succeeded',NULL,NULL);
INSERT INTO "events" VALUES(241,1800000770.0,'vm_state',39,'gang-resuming-1','a',NULL,NULL,'VM gang-resuming-1 is suspended',NULL,NULL);
INSERT INTO "events" VALUES(242,1800000770.0,'state',39,NULL,NULL,NULL,'suspended','job gang-resuming is suspended: it was suspended by admin','suspended',NULL);
INSERT INTO "events" VALUES(243,1800000770.0,'vm_state',39,'gang-resuming-0','a',NULL,NULL,'VM gang-resuming-0 is resuming',NULL,NULL);
INSERT INTO "events" VALUES(244,1800000770.0,'vm_state',39,'gang-resuming-1','a',NULL,NULL,'VM gang-resuming-1 is resuming',NULL,NULL);
INSERT INTO "events" VALUES(245,1800000770.0,'state',39,NULL,NULL,NULL,'resuming','job gang-resuming is resuming',NULL,NULL);
INSERT INTO "events" VALUES(246,1800000770.0,'vm_state',39,'gang-resuming-0','a',NULL,NULL,'VM gang-resuming-0 is running',NULL,NULL);
INSERT INTO "events" VALUES(247,1800000770.0,'state',40,NULL,NULL,'admin','queued','job gang-fails-to-resume is queued',NULL,NULL);
INSERT INTO "events" VALUES(248,1800000770.0,'vm_state',40,'gang-fails-to-resume-0','a',NULL,NULL,'VM gang-fails-to-resume-0 is starting',NULL,NULL);
INSERT INTO "events" VALUES(249,1800000770.0,'vm_state',40,'gang-fails-to-resume-1','a',NULL,NULL,'VM gang-fails-to-resume-1 is starting',NULL,NULL);
INSERT INTO "events" VALUES(250,1800000770.0,'state',40,NULL,NULL,NULL,'starting','job gang-fails-to-resume is starting',NULL,NULL);
INSERT INTO "events" VALUES(251,1800000770.0,'vm_state',40,'gang-fails-to-resume-0','a',NULL,NULL,'VM gang-fails-to-resume-0 is running',NULL,NULL);
INSERT INTO "events" VALUES(252,1800000770.0,'vm_state',40,'gang-fails-to-resume-1','a',NULL,NULL,'VM gang-fails-to-resume-1 is running',NULL,NULL);
INSERT INTO "events" VALUES(253,1800000770.0,'state',40,NULL,NULL,NULL,'running','job gang-fails-to-resume is running','started',NULL);
INSERT INTO "events" VALUES(254,1800000770.0,'vm_state',40,'gang-fails-to-resume-0','a','admin',NULL,'VM gang-fails-to-resume-0 is suspending',NULL,NULL);
INSERT INTO "events" VALUES(255,1800000770.0,'vm_state',40,'gang-fails-to-resume-1','a','admin',NULL,'VM gang-fails-to-resume-1 is suspending',NULL,NULL);
INSERT INTO "events" VALUES(256,1800000770.0,'state',40,NULL,NULL,'admin','suspending','job gang-fails-to-resume is suspending: it was suspended by admin',NULL,NULL);
INSERT INTO "events" VALUES(257,1800000770.0,'operation',40,'gang-fails-to-resume-0','a',NULL,NULL,'suspend of gang-fails-to-resume-0 succeeded',NULL,NULL);
INSERT INTO "events" VALUES(258,1800000770.0,'vm_state',40,'gang-fails-to-resume-0','a',NULL,NULL,'VM gang-fails-to-resume-0 is suspended',NULL,NULL);
INSERT INTO "events" VALUES(259,1800000770.0,'operation',40,'gang-fails-to-resume-1','a',NULL,NULL,'suspend of gang-fails-to-resume-1 succeeded',NULL,NULL);
INSERT INTO "events" VALUES(260,1800000770.0,'vm_state',40,'gang-fails-to-resume-1','a',NULL,NULL,'VM gang-fails-to-resume-1 is suspended',NULL,NULL);
INSERT INTO "events" VALUES(261,1800000770.0,'state',40,NULL,NULL,NULL,'suspended','job gang-fails-to-resume is suspended: it was suspended by admin','suspended',NULL);
INSERT INTO "events" VALUES(262,1800000770.0,'vm_state',40,'gang-fails-to-resume-0','a',NULL,NULL,'VM gang-fails-to-resume-0 is resuming',NULL,NULL);
INSERT INTO "events" VALUES(263,1800000770.0,'vm_state',40,'gang-fails-to-resume-1','a',NULL,NULL,'VM gang-fails-to-resume-1 is resuming',NULL,NULL);
INSERT INTO "events" VALUES(264,1800000770.0,'state',40,NULL,NULL,NULL,'resuming','job gang-fails-to-resume is resuming',NULL,NULL);
INSERT INTO "events" VALUES(265,1800000770.0,'vm_state',40,'gang-fails-to-resume-0','a',NULL,NULL,'VM gang-fails-to-resume-0 is running',NULL,NULL);
INSERT INTO "events" VALUES(266,1800000770.0,'state',41,NULL,NULL,'admin','queued','job migration-at-prepare_migration is queued',NULL,NULL);
INSERT INTO "events" VALUES(267,1800000770.0,'state',41,NULL,'a',NULL,'starting','job migration-at-prepare_migration is starting',NULL,NULL);
INSERT INTO "events" VALUES(268,1800000770.0,'state',41,NULL,'a',NULL,'running','job migration-at-prepare_migration is running','started',NULL);
INSERT INTO "events" VALUES(269,1800000770.0,'state',41,NULL,'a','admin','migrating','job migration-at-prepare_migration is migrating',NULL,NULL);
INSERT INTO "events" VALUES(270,1800000770.0,'state',42,NULL,NULL,'admin','queued','job migration-at-migrate is queued',NULL,NULL);
INSERT INTO "events" VALUES(271,1800000770.0,'state',42,NULL,'a',NULL,'starting','job migration-at-migrate is starting',NULL,NULL);
INSERT INTO "events" VALUES(272,1800000770.0,'state',42,NULL,'a',NULL,'running','job migration-at-migrate is running','started',NULL);
INSERT INTO "events" VALUES(273,1800000770.0,'state',42,NULL,'a','admin','migrating','job migration-at-migrate is migrating',NULL,NULL);
INSERT INTO "events" VALUES(274,1800000770.0,'state',43,NULL,NULL,'admin','queued','job migration-at-confirm_migration is queued',NULL,NULL);
INSERT INTO "events" VALUES(275,1800000770.0,'state',43,NULL,'a',NULL,'starting','job migration-at-confirm_migration is starting',NULL,NULL);
INSERT INTO "events" VALUES(276,1800000770.0,'state',43,NULL,'a',NULL,'running','job migration-at-confirm_migration is running','started',NULL);
INSERT INTO "events" VALUES(277,1800000770.0,'state',43,NULL,'a','admin','migrating','job migration-at-confirm_migration is migrating',NULL,NULL);
INSERT INTO "events" VALUES(278,1.80000077254999756816e+09,'state',44,NULL,NULL,'admin','queued','job migration-at-destroy is queued',NULL,NULL);
INSERT INTO "events" VALUES(279,1.80000077254999756816e+09,'state',44,NULL,'a',NULL,'starting','job migration-at-destroy is starting',NULL,NULL);
INSERT INTO "events" VALUES(280,1.80000077254999756816e+09,'state',44,NULL,'a',NULL,'running','job migration-at-destroy is running','started',NULL);
INSERT INTO "events" VALUES(281,1.80000077254999756816e+09,'state',44,NULL,'a','admin','migrating','job migration-at-destroy is migrating',NULL,NULL);
INSERT INTO "events" VALUES(282,1.80000077509999513621e+09,'state',45,NULL,NULL,'admin','queued','job migration-of-paused is queued',NULL,NULL);
INSERT INTO "events" VALUES(283,1.80000077509999513621e+09,'state',45,NULL,'a',NULL,'starting','job migration-of-paused is starting',NULL,NULL);
INSERT INTO "events" VALUES(284,1.80000077509999513621e+09,'state',45,NULL,'a',NULL,'running','job migration-of-paused is running','started',NULL);
INSERT INTO "events" VALUES(285,1.80000077509999513621e+09,'operation',45,'migration-of-paused','a',NULL,NULL,'pause of migration-of-paused succeeded',NULL,NULL);
INSERT INTO "events" VALUES(286,1.80000077509999513621e+09,'state',45,NULL,'a',NULL,'paused','job migration-of-paused is paused',NULL,NULL);
INSERT INTO "events" VALUES(287,1.80000077509999513621e+09,'state',45,NULL,'a','admin','migrating','job migration-of-paused is migrating',NULL,NULL);
INSERT INTO "events" VALUES(288,1.80000077764999270434e+09,'state',46,NULL,NULL,'admin','queued','job migration-cancelled is queued',NULL,NULL);
INSERT INTO "events" VALUES(289,1.80000077764999270434e+09,'state',46,NULL,'a',NULL,'starting','job migration-cancelled is starting',NULL,NULL);
INSERT INTO "events" VALUES(290,1.80000077764999270434e+09,'state',46,NULL,'a',NULL,'running','job migration-cancelled is running','started',NULL);
INSERT INTO "events" VALUES(291,1.80000077764999270434e+09,'state',46,NULL,'a','admin','migrating','job migration-cancelled is migrating',NULL,NULL);
INSERT INTO "events" VALUES(292,1.80000077764999270434e+09,'state',47,NULL,NULL,'admin','queued','job migration-left-paused is queued',NULL,NULL);
INSERT INTO "events" VALUES(293,1.80000077764999270434e+09,'state',47,NULL,'a',NULL,'starting','job migration-left-paused is starting',NULL,NULL);
INSERT INTO "events" VALUES(294,1.80000077764999270434e+09,'state',47,NULL,'a',NULL,'running','job migration-left-paused is running','started',NULL);
INSERT INTO "events" VALUES(295,1.80000077764999270434e+09,'state',47,NULL,'a','admin','migrating','job migration-left-paused is migrating',NULL,NULL);
INSERT INTO "events" VALUES(296,1.80000078019999027248e+09,'state',48,NULL,NULL,'admin','queued','job migration-failed is queued',NULL,NULL);
INSERT INTO "events" VALUES(297,1.80000078019999027248e+09,'state',48,NULL,'a',NULL,'starting','job migration-failed is starting',NULL,NULL);
INSERT INTO "events" VALUES(298,1.80000078019999027248e+09,'state',48,NULL,'a',NULL,'running','job migration-failed is running','started',NULL);
INSERT INTO "events" VALUES(299,1.80000078019999027248e+09,'state',48,NULL,'a','admin','migrating','job migration-failed is migrating',NULL,NULL);
INSERT INTO "events" VALUES(300,1.80000078019999027248e+09,'state',49,NULL,NULL,'admin','queued','job resumes-at-home is queued',NULL,NULL);
INSERT INTO "events" VALUES(301,1.80000078019999027248e+09,'state',49,NULL,'b',NULL,'starting','job resumes-at-home is starting',NULL,NULL);
INSERT INTO "events" VALUES(302,1.80000078019999027248e+09,'state',49,NULL,'b',NULL,'running','job resumes-at-home is running','started',NULL);
INSERT INTO "events" VALUES(303,1.80000078019999027248e+09,'state',49,NULL,'b','admin','migrating','job resumes-at-home is migrating',NULL,NULL);
INSERT INTO "events" VALUES(304,1.80000078274998784062e+09,'operation',49,'resumes-at-home','b',NULL,NULL,'migrate of resumes-at-home succeeded',NULL,NULL);
INSERT INTO "events" VALUES(305,1.80000078274998784062e+09,'state',49,NULL,'a',NULL,'running','job resumes-at-home is running',NULL,NULL);
INSERT INTO "events" VALUES(306,1.80000078274998784062e+09,'state',49,NULL,'a','admin','suspending','job resumes-at-home is suspending: it was suspended by admin',NULL,NULL);
INSERT INTO "events" VALUES(307,1.80000078274998784062e+09,'operation',49,'resumes-at-home','a',NULL,NULL,'suspend of resumes-at-home succeeded',NULL,NULL);
INSERT INTO "events" VALUES(308,1.80000078274998784062e+09,'state',49,NULL,'a',NULL,'suspended','job resumes-at-home is suspended: it was suspended by admin','suspended',NULL);
INSERT INTO "events" VALUES(309,1.80000078274998784062e+09,'state',50,NULL,NULL,'admin','queued','job move-at-export is queued',NULL,NULL);
INSERT INTO "events" VALUES(310,1.80000078274998784062e+09,'state',50,NULL,'a',NULL,'starting','job move-at-export is starting',NULL,NULL);
INSERT INTO "events" VALUES(311,1.80000078274998784062e+09,'state',50,NULL,'a',NULL,'running','job move-at-export is running','started',NULL);
INSERT INTO "events" VALUES(312,1.80000078274998784062e+09,'state',50,NULL,'a','admin','suspending','job move-at-export is suspending: it was suspended by admin',NULL,NULL);
INSERT INTO "events" VALUES(313,1.80000078274998784062e+09,'operation',50,'move-at-export','a',NULL,NULL,'suspend of move-at-export succeeded',NULL,NULL);
INSERT INTO "events" VALUES(314,1.80000078274998784062e+09,'state',50,NULL,'a',NULL,'suspended','job move-at-export is suspended: it was suspended by admin','suspended',NULL);
INSERT INTO "events" VALUES(315,1.80000078274998784062e+09,'state',51,NULL,NULL,'admin','queued','job move-at-import is queued',NULL,NULL);
INSERT INTO "events" VALUES(316,1.80000078274998784062e+09,'state',51,NULL,'a',NULL,'starting','job move-at-import is starting',NULL,NULL);
INSERT INTO "events" VALUES(317,1.80000078274998784062e+09,'state',51,NULL,'a',NULL,'running','job move-at-import is running','started',NULL);
INSERT INTO "events" VALUES(318,1.80000078274998784062e+09,'state',51,NULL,'a','admin','suspending','job move-at-import is suspending: it was suspended by admin',NULL,NULL);
INSERT INTO "events" VALUES(319,1.80000078274998784062e+09,'operation',51,'move-at-import','a',NULL,NULL,'suspend of move-at-import succeeded',NULL,NULL);
INSERT INTO "events" VALUES(320,1.80000078274998784062e+09,'state',51,NULL,'a',NULL,'suspended','job move-at-import is suspended: it was suspended by admin','suspended',NULL);
INSERT INTO "events" VALUES(321,1.80000078274998784062e+09,'state',52,NULL,NULL,'admin','queued','job move-at-destroy is queued',NULL,NULL);
INSERT INTO "events" VALUES(322,1.80000078274998784062e+09,'state',52,NULL,'a',NULL,'starting','job move-at-destroy is starting',NULL,NULL);
INSERT INTO "events" VALUES(323,1.80000078274998784062e+09,'state',52,NULL,'a',NULL,'running','job move-at-destroy is running','started',NULL);
INSERT INTO "events" VALUES(324,1.80000078274998784062e+09,'state',52,NULL,'a','admin','suspending','job move-at-destroy is suspending: it was suspended by admin',NULL,NULL);
INSERT INTO "events" VALUES(325,1.80000078274998784062e+09,'operation',52,'move-at-destroy','a',NULL,NULL,'suspend of move-at-destroy succeeded',NULL,NULL);
INSERT INTO "events" VALUES(326,1.80000078274998784062e+09,'state',52,NULL,'a',NULL,'suspended','job move-at-destroy is suspended: it was suspended by admin','suspended',NULL);
INSERT INTO "events" VALUES(327,1.80000078274998784062e+09,'state',53,NULL,NULL,'admin','queued','job resume-elsewhere is queued',NULL,NULL);
INSERT INTO "events" VALUES(328,1.80000078274998784062e+09,'state',53,NULL,'emptied',NULL,'starting','job resume-elsewhere is starting',NULL,NULL);
INSERT INTO "events" VALUES(329,1.80000078274998784062e+09,'state',53,NULL,'emptied',NULL,'running','job resume-elsewhere is running','started',NULL);
INSERT INTO "events" VALUES(330,1.80000078274998784062e+09,'state',53,NULL,'emptied','admin','suspending','job resume-elsewhere is suspending: it was suspended by admin',NULL,NULL);
INSERT INTO "events" VALUES(331,1.80000078274998784062e+09,'operation',53,'resume-elsewhere','emptied',NULL,NULL,'suspend of resume-elsewhere succeeded',NULL,NULL);
INSERT INTO "events" VALUES(332,1.80000078274998784062e+09,'state',53,NULL,'emptied',NULL,'suspended','job resume-elsewhere is suspended: it was suspended by admin','suspended',NULL);
INSERT INTO "events" VALUES(333,1.80000078274998784062e+09,'state',54,NULL,NULL,'admin','queued','job start-elsewhere is queued',NULL,NULL);
INSERT INTO "events" VALUES(334,1.80000078274998784062e+09,'state',54,NULL,'emptied',NULL,'starting','job start-elsewhere is starting',NULL,NULL);
INSERT INTO "events" VALUES(335,1.80000078274998784062e+09,'state',54,NULL,'emptied',NULL,'running','job start-elsewhere is running','started',NULL);
INSERT INTO "events" VALUES(336,1.80000078274998784062e+09,'state',54,NULL,'emptied','admin','stopping','job start-elsewhere is stopping: it was shut down by admin',NULL,NULL);
INSERT INTO "events" VALUES(337,1.80000078274998784062e+09,'operation',54,'start-elsewhere','emptied',NULL,NULL,'shutdown of start-elsewhere succeeded',NULL,NULL);
INSERT INTO "events" VALUES(338,1.80000078274998784062e+09,'state',54,NULL,'emptied',NULL,'stopped','job start-elsewhere is stopped: it was shut down by admin',NULL,NULL);
INSERT INTO "events" VALUES(339,1.80000078274998784062e+09,'host',NULL,NULL,'emptied','admin',NULL,'host emptied is draining',NULL,NULL);
INSERT INTO "events" VALUES(340,1.80000078274998784062e+09,'state',53,NULL,'emptied',NULL,'resuming','job resume-elsewhere is resuming',NULL,NULL);
INSERT INTO "events" VALUES(341,1.80000078274998784062e+09,'state',54,NULL,'emptied','admin','queued','job start-elsewhere is queued',NULL,NULL);
INSERT INTO "events" VALUES(342,1.80000078274998784062e+09,'state',54,NULL,'emptied',NULL,'starting','job start-elsewhere is starting',NULL,NULL);
INSERT INTO "events" VALUES(343,1.80000078274998784062e+09,'state',55,NULL,NULL,'admin','queued','job at-reboot is queued',NULL,NULL);
INSERT INTO "events" VALUES(344,1.80000078274998784062e+09,'state',55,NULL,'b',NULL,'starting','job at-reboot is starting',NULL,NULL);
INSERT INTO "events" VALUES(345,1.80000078274998784062e+09,'state',55,NULL,'b',NULL,'running','job at-reboot is running','started',NULL);
INSERT INTO "events" VALUES(346,1.80000078274998784062e+09,'state',56,NULL,NULL,'admin','queued','job at-reset is queued',NULL,NULL);
INSERT INTO "events" VALUES(347,1.80000078274998784062e+09,'state',56,NULL,'b',NULL,'starting','job at-reset is starting',NULL,NULL);
INSERT INTO "events" VALUES(348,1.80000078274998784062e+09,'state',56,NULL,'b',NULL,'running','job at-reset is running','started',NULL);
INSERT INTO "events" VALUES(349,1.80000078274998784062e+09,'state',57,NULL,NULL,'admin','queued','job at-pause is queued',NULL,NULL);
INSERT INTO "events" VALUES(350,1.80000078274998784062e+09,'state',57,NULL,'b',NULL,'starting','job at-pause is starting',NULL,NULL);
INSERT INTO "events" VALUES(351,1.80000078274998784062e+09,'state',57,NULL,'b',NULL,'running','job at-pause is running','started',NULL);
INSERT INTO "events" VALUES(352,1.80000078274998784062e+09,'state',58,NULL,NULL,'admin','queued','job at-unpause is queued',NULL,NULL);
INSERT INTO "events" VALUES(353,1.80000078274998784062e+09,'state',58,NULL,'b',NULL,'starting','job at-unpause is starting',NULL,NULL);
INSERT INTO "events" VALUES(354,1.80000078274998784062e+09,'state',58,NULL,'b',NULL,'running','job at-unpause is running','started',NULL);
INSERT INTO "events" VALUES(355,1.80000078274998784062e+09,'operation',58,'at-unpause','b',NULL,NULL,'pause of at-unpause succeeded',NULL,NULL);
INSERT INTO "events" VALUES(356,1.80000078274998784062e+09,'state',58,NULL,'b',NULL,'paused','job at-unpause is paused',NULL,NULL);
INSERT INTO "events" VALUES(357,1.80000078274998784062e+09,'state',59,NULL,NULL,'admin','queued','job at-monitor is queued',NULL,NULL);
INSERT INTO "events" VALUES(358,1.80000078274998784062e+09,'state',59,NULL,'b',NULL,'starting','job at-monitor is starting',NULL,NULL);
INSERT INTO "events" VALUES(359,1.80000078274998784062e+09,'state',59,NULL,'b',NULL,'running','job at-monitor is running','started',NULL);
INSERT INTO "events" VALUES(360,1.80000078274998784062e+09,'state',60,NULL,NULL,'admin','queued','job at-change_cdrom is queued',NULL,NULL);
INSERT INTO "events" VALUES(361,1.80000078274998784062e+09,'state',60,NULL,'b',NULL,'starting','job at-change_cdrom is starting',NULL,NULL);
INSERT INTO "events" VALUES(362,1.80000078274998784062e+09,'state',60,NULL,'b',NULL,'running','job at-change_cdrom is running','started',NULL);
INSERT INTO "events" VALUES(363,1.80000078274998784062e+09,'state',61,NULL,NULL,'admin','queued','job at-open_display is queued',NULL,NULL);
INSERT INTO "events" VALUES(364,1.80000078274998784062e+09,'state',61,NULL,'b',NULL,'starting','job at-open_display is starting',NULL,NULL);
INSERT INTO "events" VALUES(365,1.80000078274998784062e+09,'state',61,NULL,'b',NULL,'running','job at-open_display is running','started',NULL);
INSERT INTO "events" VALUES(366,1.80000078274998784062e+09,'state',62,NULL,NULL,'admin','queued','job at-open_tunnel is queued',NULL,NULL);
INSERT INTO "events" VALUES(367,1.80000078274998784062e+09,'state',62,NULL,'b',NULL,'starting','job at-open_tunnel is starting',NULL,NULL);
INSERT INTO "events" VALUES(368,1.80000078274998784062e+09,'state',62,NULL,'b',NULL,'running','job at-open_tunnel is running','started',NULL);
INSERT INTO "events" VALUES(369,1.80000078274998784062e+09,'state',63,NULL,NULL,'admin','queued','job image-to-upload is queued',NULL,NULL);
INSERT INTO "events" VALUES(370,1.80000078274998784062e+09,'state',63,NULL,'b',NULL,'starting','job image-to-upload is starting',NULL,NULL);
INSERT INTO "events" VALUES(371,1.80000078274998784062e+09,'state',63,NULL,'b',NULL,'running','job image-to-upload is running','started',NULL);
INSERT INTO "events" VALUES(372,1.80000078274998784062e+09,'state',63,NULL,'b','admin','stopping','job image-to-upload is stopping: it was shut down by admin',NULL,NULL);
INSERT INTO "events" VALUES(373,1.80000078274998784062e+09,'operation',63,'image-to-upload','b',NULL,NULL,'shutdown of image-to-upload succeeded',NULL,NULL);
INSERT INTO "events" VALUES(374,1.80000078274998784062e+09,'state',63,NULL,'b',NULL,'stopped','job image-to-upload is stopped: it was shut down by admin',NULL,NULL);
INSERT INTO "events" VALUES(375,1.80000078274998784062e+09,'state',64,NULL,NULL,'admin','queued','job image-uploaded is queued',NULL,NULL);
INSERT INTO "events" VALUES(376,1.80000078274998784062e+09,'state',64,NULL,'b',NULL,'starting','job image-uploaded is starting',NULL,NULL);
INSERT INTO "events" VALUES(377,1.80000078274998784062e+09,'state',64,NULL,'b',NULL,'running','job image-uploaded is running','started',NULL);
INSERT INTO "events" VALUES(378,1.80000078274998784062e+09,'state',64,NULL,'b','admin','stopping','job image-uploaded is stopping: it was shut down by admin',NULL,NULL);
INSERT INTO "events" VALUES(379,1.80000078274998784062e+09,'operation',64,'image-uploaded','b',NULL,NULL,'shutdown of image-uploaded succeeded',NULL,NULL);
INSERT INTO "events" VALUES(380,1.80000078274998784062e+09,'state',64,NULL,'b',NULL,'stopped','job image-uploaded is stopped: it was shut down by admin',NULL,NULL);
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
INSERT INTO "hosts" VALUES('a','7349cc389b9e4373885836f946e4d01f',1.79822206857581925391e+09,'31c07265f124533b0a58b6ab143c06fcfabc536841f35b047566bf42c87396fa','059d717f13b0b8258b4b2755f03d5a5a731fa4a956f78fa19192e54e78cd196c','8bed7a3c821dcd0734645e1254b3413be6efff5c1947f11d76d4477bcd4c1cbf',0,0,'naïve','{"rack":"3"}','[]','up',NULL,'[]',NULL,NULL,1800000000,'0.1.0','{"cpu_overcommit":1.0,"cpus":64,"disk_mib":10240,"disk_overcommit":1.0,"memory_mib":16384,"memory_overcommit":1.0,"resources":{}}','{"accel":"tcg","arch":"x86_64","bridges":[],"cpu_models":["Westmere"],"labels":{},"libvirt_version":"","machines":["pc-i440fx-7.2"],"networks":[],"qemu_version":"","shared_storage":null}',0,0,'["6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","a5df3fde7b200c3fa2791144c7e05c5c2bced4c6ad863d3a4cf76c972c1712f9"]',2);
INSERT INTO "hosts" VALUES('b','0324b66b093b4574b07811189048b06f',1.79822207136961269378e+09,'a9e8adf8b5b25194a92a1f81862a399e0fc77532a2966e40e4c3b86b62e9ee04','414b15e4b48c3816f20215bc358aa4ceb4a90ee7a287901b6251304fbc7d81ce','e8f055b79ea5d3c178f807f9f2f85469ee65fb9637ace46e2d634253e82ae2b0',0,0,'','{}','[]','up',NULL,'[]',NULL,NULL,1800000000,'0.1.0','{"cpu_overcommit":1.0,"cpus":64,"disk_mib":10240,"disk_overcommit":1.0,"memory_mib":16384,"memory_overcommit":1.0,"resources":{}}','{"accel":"tcg","arch":"x86_64","bridges":[],"cpu_models":["Westmere"],"labels":{},"libvirt_version":"","machines":["pc-i440fx-7.2"],"networks":[],"qemu_version":"","shared_storage":null}',0,0,'["6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97"]',1);
INSERT INTO "hosts" VALUES('fenced','84ccc5d1aed04a44a2b42d820531ccfb',1.79822207185108232496e+09,'99875dc487dc57da469d4d91c936f486bfdeb62856189a94ded6dc8046b46abe','54923017c497d58131a2f1dad376a42a1b9acde516725947e5fc4f51b378772f','0c68c8fccbc3cb246baeff5c6b8fd93f4368894f5d9be87e5ed1766885ee9bad',0,0,'','{}','[]','fenced','admin confirmed that it is off','[]',NULL,NULL,1800000000,'0.1.0','{"cpu_overcommit":1.0,"cpus":64,"disk_mib":10240,"disk_overcommit":1.0,"memory_mib":16384,"memory_overcommit":1.0,"resources":{}}','{"accel":"tcg","arch":"x86_64","bridges":[],"cpu_models":["Westmere"],"labels":{},"libvirt_version":"","machines":["pc-i440fx-7.2"],"networks":[],"qemu_version":"","shared_storage":null}',0,0,'[]',0);
INSERT INTO "hosts" VALUES('full','4f55e6d140bd4b68b2664354b7ba6967',1.79822206858919811248e+09,'05aedc233ef6a93c0dd1cc3a02df01d3441a8abde1d506c089187a646e97c01f','665254c9d54c6c3a4d69705ae7118ccb792537dff449ef79d891c944cfa28c43','c468914c91a326180f74e06cf4967f74ddfc95930aa222cb7d8e278140c4cc87',0,0,'','{}','[]','up',NULL,'[]',NULL,NULL,1800000000,'0.1.0','{"cpu_overcommit":1.0,"cpus":2,"disk_mib":10240,"disk_overcommit":1.0,"memory_mib":1024,"memory_overcommit":1.0,"resources":{}}','{"accel":"tcg","arch":"x86_64","bridges":[],"cpu_models":["Westmere"],"labels":{},"libvirt_version":"","machines":["pc-i440fx-7.2"],"networks":[],"qemu_version":"","shared_storage":null}',0,0,'["6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97"]',1);
INSERT INTO "hosts" VALUES('contended','61c345de076242e2bc6be9ae9347827f',1.79822207206282401077e+09,'d78adc789d7db75828b162fca1c96fae5c545a4ca10100a85272826087a35258','2c4c5fd0d31574f9209b96a0b7c7d724df157b4a57343b2f02a22c8b229061e8','7d56cbb0956d47e57c2badd8c44b4307c6efec37f60d1dd971ebcbfc4fa5dde2',0,0,'','{}','[]','up',NULL,'[]',NULL,NULL,1800000000,'0.1.0','{"cpu_overcommit":1.0,"cpus":2,"disk_mib":10240,"disk_overcommit":1.0,"memory_mib":1024,"memory_overcommit":1.0,"resources":{}}','{"accel":"tcg","arch":"x86_64","bridges":[],"cpu_models":["Westmere"],"labels":{},"libvirt_version":"","machines":["pc-i440fx-7.2"],"networks":[],"qemu_version":"","shared_storage":null}',0,0,'["6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97"]',1);
INSERT INTO "hosts" VALUES('stubborn','1a57e9c85c8e4d9fa080b961a8cd255a',1.7982220676251220703e+09,'671a5c1a34565bbc0b0c0fab4a9b17f155898c2576f4e246bb83ab5bd3c630b6','55f5c4a391394c9ac36b62446dfdcade77710c768b183828689d5e992a41a8bc','24d6b3fabd3d969d0c60421c7b21a2950fdbc751b5d6a80088d9b3eb08cbe6c1',0,0,'','{}','[]','up',NULL,'[]',NULL,NULL,1800000000,'0.1.0','{"cpu_overcommit":1.0,"cpus":2,"disk_mib":10240,"disk_overcommit":1.0,"memory_mib":1024,"memory_overcommit":1.0,"resources":{}}','{"accel":"tcg","arch":"x86_64","bridges":[],"cpu_models":["Westmere"],"labels":{},"libvirt_version":"","machines":["pc-i440fx-7.2"],"networks":[],"qemu_version":"","shared_storage":null}',0,0,'[]',0);
INSERT INTO "hosts" VALUES('silent','13ec1114a418415f8a52b19705a4453f',1.79822207170995020867e+09,'639b76ad73cfeb08d88693edf50acaf5ec9682c1405f85a3f6904d6cc2a66114','7ec720b842f9293e35a8f7ee7f7dd1c6cde9ce105c25e9c953a59735da47377f','653c1380974f5a8cc3d4c8f3b7265c16515cfe0515307d05cc612649b6f86506',0,0,'','{}','[]','down','it has sent no heartbeat for over 1m','[]',NULL,NULL,1800000000,'0.1.0','{"cpu_overcommit":1.0,"cpus":2,"disk_mib":10240,"disk_overcommit":1.0,"memory_mib":1024,"memory_overcommit":1.0,"resources":{}}','{"accel":"tcg","arch":"x86_64","bridges":[],"cpu_models":["Westmere"],"labels":{},"libvirt_version":"","machines":["pc-i440fx-7.2"],"networks":[],"qemu_version":"","shared_storage":null}',0,0,'[]',0);
INSERT INTO "hosts" VALUES('emptied','dd1bc566511c499e93e4808eaa912174',1.79822207800782442096e+09,'3c95d35e47fa44a6be2f1f05f551b370c83eba535ef9c58bf9ad6160e724a6e4','6746093c414b897114f35a5450388bb4adf72da7e8ec55b93cff905b77ddca05','b96734a5fc939085c96b0c65e953657f957a19180e21a73d3b23bf9218c7f07a',1,0,'','{}','[]','up',NULL,'[]',NULL,NULL,1800000000,'0.1.0','{"cpu_overcommit":1.0,"cpus":2,"disk_mib":10240,"disk_overcommit":1.0,"memory_mib":1024,"memory_overcommit":1.0,"resources":{}}','{"accel":"tcg","arch":"x86_64","bridges":[],"cpu_models":["Westmere"],"labels":{},"libvirt_version":"","machines":["pc-i440fx-7.2"],"networks":[],"qemu_version":"","shared_storage":null}',0,0,'[]',0);
INSERT INTO "hosts" VALUES('imageless','7232109ac95b4eacaea480cf4736c23a',1.79822206768823981285e+09,'b000a2189679395188f901703c7be2c7daefe30581408b566038c2bc57bc3ea2','55fe1f6c5c2dfd573eb7305034ada21cc8878c9dbb937b04726e8143df805dc3','6aedcd458ce1d1f8244fe22e9c9a68c0808879f75aa9df62cf3cb2ef821b76d7',0,0,'','{}','[]','up',NULL,'[]',NULL,NULL,1800000000,'0.1.0','{"cpu_overcommit":1.0,"cpus":2,"disk_mib":10240,"disk_overcommit":1.0,"memory_mib":1024,"memory_overcommit":1.0,"resources":{}}','{"accel":"tcg","arch":"x86_64","bridges":[],"cpu_models":["Westmere"],"labels":{},"libvirt_version":"","machines":["pc-i440fx-7.2"],"networks":[],"qemu_version":"","shared_storage":null}',0,0,'[]',0);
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
INSERT INTO "images" VALUES(3,'disc',NULL,1,'c387fae3f16adf5a8db085472354684d339a1cb1cb3b7b2ed07779e65a470da4','raw',6,'x86_64',1,128,1800000000.0);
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
INSERT INTO "jobs" VALUES(1,'private','lab','ada',1800000000.0,NULL,'76b7b0d7c83e54663a57732f9d95c66245484de7de16009b3c71ce57cacd0a74','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[8],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":true,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"lab","quota":"private","requeue":false,"resources":{},"ssh_keys":["ssh-ed25519 AAAA ada"],"time_s":null,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}','#cloud-config
','{"cpus":1,"disk_mib":9,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'running',NULL,3,1800000000.0,1800000000.0,NULL,0,1800000000.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1800000000.0,NULL,NULL,NULL,3);
INSERT INTO "jobs" VALUES(2,'command','default','admin',1800000000.0,NULL,'4fe684c8716e6d80ff5007abfd93ac16b76a98e1e9bdfe63a41b5357232532b5','{"apart":false,"at":null,"command":{"argv":["make","test"],"boot_timeout_s":300,"env":{"CI":"1"},"folder":null,"results":["report.xml"]},"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"debian","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"a5df3fde7b200c3fa2791144c7e05c5c2bced4c6ad863d3a4cf76c972c1712f9","size_bytes":8}','x86_64','[]',NULL,'running',NULL,2,1800000000.0,1800000000.0,NULL,0,1800000000.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1800000000.0,1800085800.0,1800086400.0,NULL,6);
INSERT INTO "jobs" VALUES(3,'timed-out','default','admin',1800000000.0,NULL,'6406619656a8e2d286c0aa00f02da43620efbf527a45ceeb88e1bb39e4d91491','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":60,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'done','its time limit of 1m ran out',5,1800000060.0,1800000000.0,1800000060.0,0,1800000000.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,60.0,NULL,NULL,NULL,1800010860.0,36);
INSERT INTO "jobs" VALUES(4,'time-limited','default','admin',1800000000.0,NULL,'f2654f2c7591298457584c050ab9f26315cb7b994006edf5b3167a07a593c80d','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":3600,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'running',NULL,2,1800000000.0,1800000000.0,NULL,0,1800000000.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1800000000.0,1800003000.0,1800003600.0,NULL,12);
INSERT INTO "jobs" VALUES(5,'done','default','admin',1800000000.0,NULL,'7c94b07e5fade2b14754d1b8575ca573248dd30ddac7971c4c1dbdce51449ef9','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'done','the guest powered off',4,1800000600.0,1800000000.0,1800000600.0,0,1800000000.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,600.0,NULL,NULL,NULL,NULL,41);
INSERT INTO "jobs" VALUES(6,'crashed','default','admin',1800000000.0,NULL,'c79958afd51249db11c0cf037dc741fa314018e24ba5b9832c5a7ad449a1e651','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'failed','the guest crashed, or went down with its host a',4,1800000600.0,1800000000.0,1800000600.0,0,1800000000.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,600.0,NULL,NULL,NULL,1800011400.0,40);
INSERT INTO "jobs" VALUES(7,'cancelled','default','admin',1800000000.0,NULL,'82db0da0275f4ccc717597b4f548b44709f5bfc9cc63e9eb9001845c8b06a75c','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'cancelled','it was destroyed by admin',4,1800000600.0,1800000000.0,1800000600.0,0,1800000000.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,600.0,NULL,NULL,NULL,NULL,39);
INSERT INTO "jobs" VALUES(8,'paused','default','admin',1800000000.0,NULL,'92d5550bf64d04abbe472c4e978f37d61788210e7816249c31885f2bad01d0d3','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'paused',NULL,6,1800000600.0,1800000000.0,NULL,0,1800000000.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1800000000.0,1800085800.0,1800086400.0,NULL,43);
INSERT INTO "jobs" VALUES(9,'suspended','default','admin',1800000000.0,NULL,'fd91c494cacf2ecfb6f889cfb144bb8f0ecdb35a0b2c23ccebe762ea2d124ba8','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":3600,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'suspended','it was suspended by admin',4,1800000600.0,1800000000.0,NULL,0,1800000000.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,600.0,NULL,NULL,NULL,NULL,45);
INSERT INTO "jobs" VALUES(10,'stopped','default','admin',1800000000.0,NULL,'dfb88d0072d42cc0a05affeb8592465d90a50531a15dcbd46943ac77aad44053','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":true,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'stopped','it was shut down by admin',5,1800000600.0,1800000000.0,NULL,0,1800000000.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,600.0,NULL,NULL,NULL,NULL,48);
INSERT INTO "jobs" VALUES(11,'queued-again','default','admin',1800000000.0,NULL,'8611edf030a25cbcb192cb93008fefa400591956cce5e39d68e52f7c9863daf2','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"full","image":"tick","keep":true,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'queued','it needs 1 vCPU; the most free on a suitable host is 0',7,1800000770.0,NULL,NULL,1,1800000770.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,87);
INSERT INTO "jobs" VALUES(12,'scheduled','lab','ada',1800000600.0,NULL,'a63f78ec6d3a151f63071a1feca89574ad43ec831c6cdf2b59a22e8a9525763d','{"apart":false,"at":"2027-01-15T09:10:00Z","command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"lab","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":18000,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'scheduled','it is booked to start at 2027-01-15T09:10:00Z',2,1800000600.0,NULL,NULL,1,1800000600.0,'{"hosts":["a"],"start":1800004200.0}',NULL,1800004200.0,1,0,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,55);
INSERT INTO "jobs" VALUES(13,'held','default','admin',1800000600.0,NULL,'80cdc830d30388b575c160a18db8e83be66d320fe2b0f7f3077a368268068e1a','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'held','it was held by admin',1,1800000600.0,NULL,NULL,0,1800000600.0,NULL,NULL,NULL,1,0,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,54);
INSERT INTO "jobs" VALUES(14,'swept-and-kept','default','admin',1800000600.0,NULL,'743656d8a3cfb0950d41a5ad06aa220cbe058c5d6e3ee3b6dd262c75da7adfef','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"fenced","image":"tick","keep":true,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'stopped','its host fenced was fenced',5,1800000680.0,1800000600.0,NULL,0,1800000600.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,80.0,NULL,NULL,NULL,NULL,72);
INSERT INTO "jobs" VALUES(15,'swept-and-requeued','default','admin',1800000600.0,NULL,'1efcc2a51a3537831c646bd84e073b7067163b84b1789aff3b9be66e723e1c45','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"fenced","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":true,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'queued','host fenced is not working',6,1800000680.0,NULL,NULL,1,1800000600.0,NULL,NULL,NULL,0,0,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,73);
INSERT INTO "jobs" VALUES(16,'unknown','default','admin',1800000600.0,NULL,'1208e25b5a54d474dc55ebf056e5a760982ef65c9b2bceaff6491d93fd5f6624','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"silent","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'unknown',NULL,3,1800000660.0,1800000600.0,NULL,0,1800000600.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1800000600.0,1800086400.0,1800087000.0,NULL,71);
INSERT INTO "jobs" VALUES(17,'lost-in-migration','default','admin',1800000600.0,NULL,'7bc7ef765c6436822c0509863ee6f2f55fef5b191aeac4d1c0c70f7d9bec6b69','{"apart":true,"at":null,"command":null,"count":2,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":"name in [a, b, fenced]","zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'migrating','its host fenced was fenced',8,1800000680.0,1800000600.0,NULL,0,1800000600.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1800000600.0,1800086400.0,1800087000.0,1800011480.0,72);
INSERT INTO "jobs" VALUES(18,'preempted','default','admin',1800000680.0,NULL,'5c980423610b971c71e9bf8a1b8b080c764ab71e14922be58cdfd9fd61395ec9','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"full","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'suspended','it needs 1 vCPU; the most free on a suitable host is 0',6,1800000741.0,1800000680.0,NULL,1,1800000680.0,'{"hosts":["full"],"start":1800087206.0}',NULL,1800087206.0,0,1,'[]',1,NULL,1,NULL,61.0,NULL,NULL,NULL,NULL,85);
INSERT INTO "jobs" VALUES(19,'being-preempted','default','admin',1800000680.0,NULL,'6d3bcfe7c37a3bb11b29f5eb79ae44981dd0ee3adc5fb3c67fbbea5af87dfefa','{"apart":false,"at":null,"command":null,"count":1,"cpus":2,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"contended","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":2,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'suspending','it made way for job 22',3,1800000770.0,1800000680.0,NULL,0,1800000680.0,NULL,NULL,NULL,0,1,'[]',1,'running',1,NULL,0.0,1800000680.0,1800086480.0,1800087080.0,NULL,90);
INSERT INTO "jobs" VALUES(20,'urgent','default','admin',1800000740.0,NULL,'99b9a870a350946af17ceb976b468681c6781ae9a65666d15bda509a3bbf6b6c','{"apart":false,"at":null,"command":null,"count":1,"cpus":2,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"full","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":true,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":2,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'running',NULL,4,1800000741.0,1800000741.0,NULL,0,1800000740.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1800000741.0,1800086541.0,1800087141.0,NULL,84);
INSERT INTO "jobs" VALUES(21,'queued','default','admin',1800000770.0,NULL,'48442ad5730505ea1a508f52049789ba018f6c84de06d12c71f02c0887522da7','{"apart":false,"at":null,"command":null,"count":2,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"full","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'queued','it needs 2 x 1 vCPU; there is room for 0 such VMs',1,1800000770.0,NULL,NULL,1,1800000770.0,NULL,NULL,NULL,1,0,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,90);
INSERT INTO "jobs" VALUES(22,'more-urgent','default','admin',1800000770.0,NULL,'b2de7797c00f09691c1668def883ec76a31c5fb623bddf1f4515775b4fbb7123','{"apart":false,"at":null,"command":null,"count":1,"cpus":2,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"contended","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":true,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":2,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'queued','its hosts are being cleared for it',2,1800000770.0,NULL,NULL,1,1800000770.0,'{"hosts":["contended"],"start":1800000781.56}',NULL,1800000781.56,1,0,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,90);
INSERT INTO "jobs" VALUES(23,'starting','default','admin',1800000770.0,NULL,'f0eb967005db78075019a3b2e3483c61b99b531a4670bd2527770d162c65c32e','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'starting',NULL,1,1800000770.0,NULL,NULL,0,1800000770.0,NULL,NULL,NULL,0,0,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,93);
INSERT INTO "jobs" VALUES(24,'first-start-fails','default','admin',1800000770.0,NULL,'36332b9266040935f1c8e0f490f8f3a6fd1646b7750377108af7577aa4691762','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'starting',NULL,1,1800000770.0,NULL,NULL,0,1800000770.0,NULL,NULL,NULL,0,0,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,93);
INSERT INTO "jobs" VALUES(25,'last-attempt-fails','default','admin',1800000770.0,NULL,'153f96be6f47a9c4eec58e9619c23790a2eb1169e0dcd5acbf44fbaf5e05d793','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'starting',NULL,7,1800000770.0,NULL,NULL,0,1800000770.0,NULL,NULL,NULL,0,0,'["a","a"]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,103);
INSERT INTO "jobs" VALUES(26,'restarting','default','admin',1800000770.0,NULL,'b5c5bd695bd1eba54bcbe1079dd926a2776970564f746ab89f71de7177427bf4','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":true,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'starting',NULL,7,1800000770.0,NULL,NULL,0,1800000770.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,109);
INSERT INTO "jobs" VALUES(27,'restart-fails','default','admin',1800000770.0,NULL,'6bf9f56e9b64b68b272f4a2145391b90559df2bfc443a3834ee00d0bcfb7daac','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":true,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'starting',NULL,7,1800000770.0,NULL,NULL,0,1800000770.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,117);
INSERT INTO "jobs" VALUES(28,'resuming','default','admin',1800000770.0,NULL,'a9969db83bfa768ea7b08e9b3ad7f4ffa93bfda4ce92138a13e7b678dba35b83','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'resuming',NULL,6,1800000770.0,NULL,NULL,0,1800000770.0,NULL,NULL,NULL,0,1,'[]',1,'suspended',0,NULL,0.0,NULL,NULL,NULL,NULL,124);
INSERT INTO "jobs" VALUES(29,'suspending','default','admin',1800000770.0,NULL,'c4c4731bd8581c702a708c5454dccb18cd2c0485e256083d27dae469eca13c5d','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'suspending','it was suspended by admin',3,1800000770.0,1800000770.0,NULL,0,1800000770.0,NULL,NULL,NULL,0,1,'[]',0,'running',0,NULL,0.0,1800000770.0,1800086570.0,1800087170.0,NULL,128);
INSERT INTO "jobs" VALUES(30,'shutting-down','default','admin',1800000770.0,NULL,'0173087b09ce50a5c729a7c7b25d8dcee685319bc7385cd77f6ddb0da184a67e','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'stopping','it was shut down by admin',3,1800000770.0,1800000770.0,NULL,0,1800000770.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1800000770.0,1800086570.0,1800087170.0,NULL,132);
INSERT INTO "jobs" VALUES(31,'releasing','default','admin',1800000770.0,NULL,'ab69484c4beae29d1641117f61a3dfdd0d94f1d6697915628c1fd51b51b22b58','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":true,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'stopping','it was shut down by admin',4,1800000770.0,1800000770.0,NULL,0,1800000770.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,137);
INSERT INTO "jobs" VALUES(32,'destroying','default','admin',1800000770.0,NULL,'db99a3bfcbad0f6d973c44a991cbe16925f65e350d6e9be3bf5a76ddfe48d355','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":true,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'stopping','it was destroyed by admin',3,1800000770.0,1800000770.0,NULL,0,1800000770.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1800000770.0,1800086570.0,1800087170.0,NULL,141);
INSERT INTO "jobs" VALUES(33,'ignores-the-button','default','admin',1800000770.0,NULL,'a662c063150454bb8805d3db22cac964fab7fee25f8d6b530e6c8e452c3a1235','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"stubborn","image":"tick","keep":true,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'stopping','it was shut down by admin',3,1800000770.0,1800000770.0,NULL,0,1800000770.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1800000770.0,1800086570.0,1800087170.0,NULL,145);
INSERT INTO "jobs" VALUES(34,'cleaning-up','default','admin',1800000770.0,NULL,'8cd709b49430ba931b7309df1548a48409238bcb626033674abb3ac39d17c21d','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'stopping','the guest crashed, or went down with its host a',3,1800000770.0,1800000770.0,NULL,0,1800000770.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,151);
INSERT INTO "jobs" VALUES(35,'prefetching','default','admin',1800000770.0,NULL,'ee581ec35a2447a63d96f124edaa1f26e2f3e73850ce6af0483e940a8b8bdc9e','{"apart":false,"at":"2027-01-15T09:12:50Z","command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"imageless","image":"debian","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":18000,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"a5df3fde7b200c3fa2791144c7e05c5c2bced4c6ad863d3a4cf76c972c1712f9","size_bytes":8}','x86_64','[]',NULL,'scheduled','it is booked to start at 2027-01-15T09:12:50Z',3,1800000770.0,NULL,NULL,1,1800000770.0,'{"hosts":["imageless"],"start":1800004370.0}',NULL,1800004370.0,1,0,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,150);
INSERT INTO "jobs" VALUES(36,'gang-fails-to-start','default','admin',1800000770.0,NULL,'84ab6a09e2d2becc671b1823feb42b7e1b7aaa8fdea614a6121d7d3d4bd7d01b','{"apart":false,"at":null,"command":null,"count":2,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'starting',NULL,2,1800000770.0,NULL,NULL,0,1800000770.0,NULL,NULL,NULL,0,0,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,155);
INSERT INTO "jobs" VALUES(37,'gang-suspending','default','admin',1800000770.0,NULL,'07a0f40613c7166fde1819b77fbe3c59c9892b155d1ff64518b38435171b416f','{"apart":false,"at":null,"command":null,"count":2,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'suspending','it was suspended by admin',5,1800000770.0,1800000770.0,NULL,0,1800000770.0,NULL,NULL,NULL,0,1,'[]',0,'running',0,NULL,0.0,1800000770.0,1800086570.0,1800087170.0,NULL,159);
INSERT INTO "jobs" VALUES(38,'gang-fails-to-suspend','default','admin',1800000770.0,NULL,'2e681bee088118d610963e6e4f0fe3ad5e136f1023f8571a89bd9a5564aa4178','{"apart":false,"at":null,"command":null,"count":2,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'suspending','it was suspended by admin',5,1800000770.0,1800000770.0,NULL,0,1800000770.0,NULL,NULL,NULL,0,1,'[]',0,'running',0,NULL,0.0,1800000770.0,1800086570.0,1800087170.0,NULL,165);
INSERT INTO "jobs" VALUES(39,'gang-resuming','default','admin',1800000770.0,NULL,'dca1045dd930d03d5431ab9278eb9049db3ddf00ed7a87c21029063d261efffc','{"apart":false,"at":null,"command":null,"count":2,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'resuming',NULL,9,1800000770.0,NULL,NULL,0,1800000770.0,NULL,NULL,NULL,0,1,'[]',1,'suspended',0,NULL,0.0,NULL,NULL,NULL,NULL,175);
INSERT INTO "jobs" VALUES(40,'gang-fails-to-resume','default','admin',1800000770.0,NULL,'7c8b6b3b47ab0c83cbed81c6e0a2784b3f37779b4cf1e2ae9df6930e89ef1d47','{"apart":false,"at":null,"command":null,"count":2,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"a","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'resuming',NULL,9,1800000770.0,NULL,NULL,0,1800000770.0,NULL,NULL,NULL,0,1,'[]',1,'suspended',0,NULL,0.0,NULL,NULL,NULL,NULL,185);
INSERT INTO "jobs" VALUES(41,'migration-at-prepare_migration','default','admin',1800000770.0,NULL,'fa82416c2d9eaf388db7fb7af0c47624d43ec692c0317014bf420b751ea8c1fb','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'migrating',NULL,3,1800000770.0,1800000770.0,NULL,0,1800000770.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1800000770.0,1800086570.0,1800087170.0,NULL,189);
INSERT INTO "jobs" VALUES(42,'migration-at-migrate','default','admin',1800000770.0,NULL,'fd5ddb065d38b7979e1dca9d593d0af1ecba31b60482ffe881657d6d11c4054a','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'migrating',NULL,4,1800000770.0,1800000770.0,NULL,0,1800000770.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1800000770.0,1800086570.0,1800087170.0,NULL,194);
INSERT INTO "jobs" VALUES(43,'migration-at-confirm_migration','default','admin',1800000770.0,NULL,'19a1bcbe9e12a2fd7970a96948fc5d978a74128007660ade6e05d8e584dd0846','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'migrating',NULL,5,1.80000077254999756816e+09,1800000770.0,NULL,0,1800000770.0,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1800000770.0,1800086570.0,1800087170.0,NULL,200);
INSERT INTO "jobs" VALUES(44,'migration-at-destroy','default','admin',1.80000077254999756816e+09,NULL,'167545a176bf939941811e8fd9b74e2d604b26a8e815af6aba4a896afb92e449','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'migrating',NULL,6,1.80000077509999513621e+09,1.80000077254999756816e+09,NULL,0,1.80000077254999756816e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1.80000077254999756816e+09,1.80008657254999756809e+09,1.80008717254999756809e+09,NULL,207);
INSERT INTO "jobs" VALUES(45,'migration-of-paused','default','admin',1.80000077509999513621e+09,NULL,'cc930e3c38fd3551e0153fdd1e6e85a07881e56fd05dcefe7992c4c07d6b452f','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'migrating',NULL,10,1.80000077764999270434e+09,1.80000077509999513621e+09,NULL,0,1.80000077509999513621e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1.80000077509999513621e+09,1.80008657509999513623e+09,1.80008717509999513622e+09,NULL,216);
INSERT INTO "jobs" VALUES(46,'migration-cancelled','default','admin',1.80000077764999270434e+09,NULL,'f1da85db31d0ea7303c2af645b28fdc606917e55e47a4857d2c418156803742a','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'migrating',NULL,4,1.80000077764999270434e+09,1.80000077764999270434e+09,NULL,0,1.80000077764999270434e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1.80000077764999270434e+09,1.80008657764999270437e+09,1.80008717764999270436e+09,NULL,221);
INSERT INTO "jobs" VALUES(47,'migration-left-paused','default','admin',1.80000077764999270434e+09,NULL,'d2513caeeb0b8cb83b11224778794fc0450708dd665a4361a342eea3f505d26f','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'migrating',NULL,6,1.80000078019999027248e+09,1.80000077764999270434e+09,NULL,0,1.80000077764999270434e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1.80000077764999270434e+09,1.80008657764999270437e+09,1.80008717764999270436e+09,NULL,228);
INSERT INTO "jobs" VALUES(48,'migration-failed','default','admin',1.80000078019999027248e+09,NULL,'4172e2afaaf21158c9e9f72f18118eb0cbf79e12f5c1e6b7d68d03d42e6b0984','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'migrating',NULL,4,1.80000078019999027248e+09,1.80000078019999027248e+09,NULL,0,1.80000078019999027248e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1.80000078019999027248e+09,1.8000865801999902725e+09,1.8000871801999902725e+09,NULL,233);
INSERT INTO "jobs" VALUES(49,'resumes-at-home','default','admin',1.80000078019999027248e+09,NULL,'4835993e378f15cde5193dddb2a02364abc2f3d3c8e19affa9454042797a21e5','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'suspended','it was suspended by admin',9,1.80000078274998784062e+09,1.80000078019999027248e+09,NULL,0,1.80000078019999027248e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,2.54999756813049316406e+00,NULL,NULL,NULL,NULL,243);
INSERT INTO "jobs" VALUES(50,'move-at-export','default','admin',1.80000078274998784062e+09,NULL,'8b9f5edec9247cca63ce36bc29299701a5743ac3e91df2035a04f06ddd4a91c1','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'suspended','it was suspended by admin',5,1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,0,1.80000078274998784062e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,249);
INSERT INTO "jobs" VALUES(51,'move-at-import','default','admin',1.80000078274998784062e+09,NULL,'a7e8884dd3ff40765b0c72e8eb94b4ae02be05caba1ada0e427f9d2c4a3fd949','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'suspended','it was suspended by admin',6,1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,0,1.80000078274998784062e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,256);
INSERT INTO "jobs" VALUES(52,'move-at-destroy','default','admin',1.80000078274998784062e+09,NULL,'4f2918ac205e04033e9c948261503679f98259e8a2a7b262bf34a8a9c9added5','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'suspended','it was suspended by admin',7,1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,0,1.80000078274998784062e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,264);
INSERT INTO "jobs" VALUES(53,'resume-elsewhere','default','admin',1.80000078274998784062e+09,NULL,'2e7ebfd02b1b605f8c149978b31c2aa159877d26bb73b0cbd19ce2a73f2dc032','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":true,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":"name in [b, emptied]","zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'resuming',NULL,6,1.80000078274998784062e+09,NULL,NULL,0,1.80000078274998784062e+09,NULL,NULL,NULL,0,1,'[]',1,'suspended',0,NULL,0.0,NULL,NULL,NULL,NULL,277);
INSERT INTO "jobs" VALUES(54,'start-elsewhere','default','admin',1.80000078274998784062e+09,NULL,'76b0b011315c9910d54ecdab6c0ed9fb7538dfd404e265eb26676bed6f830421','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":null,"image":"tick","keep":true,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":"name in [b, emptied]","zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'starting',NULL,8,1.80000078274998784062e+09,NULL,NULL,0,1.80000078274998784062e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,280);
INSERT INTO "jobs" VALUES(55,'at-reboot','default','admin',1.80000078274998784062e+09,NULL,'9a6bdd52f66034c10a1ed4156655f6ad11aba4c9ab5e76ef131ce977b72345aa','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"b","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'running',NULL,4,1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,0,1.80000078274998784062e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1.80000078274998784062e+09,1.80008658274998784064e+09,1.80008718274998784063e+09,NULL,284);
INSERT INTO "jobs" VALUES(56,'at-reset','default','admin',1.80000078274998784062e+09,NULL,'eeaa99f5e371da146beebab1133997c96594261ccb62b65e821a683352fe72f3','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"b","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'running',NULL,4,1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,0,1.80000078274998784062e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1.80000078274998784062e+09,1.80008658274998784064e+09,1.80008718274998784063e+09,NULL,288);
INSERT INTO "jobs" VALUES(57,'at-pause','default','admin',1.80000078274998784062e+09,NULL,'5a6f9077c82c0ce4c1ff10f1496e820e2b916cd14e8251aefd47a561c47a82eb','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"b","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'running',NULL,4,1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,0,1.80000078274998784062e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1.80000078274998784062e+09,1.80008658274998784064e+09,1.80008718274998784063e+09,NULL,292);
INSERT INTO "jobs" VALUES(58,'at-unpause','default','admin',1.80000078274998784062e+09,NULL,'4e6f21fafb921ea3b454faf7780b13632d2a4318d02d54f9f231c923e747cbfe','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"b","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'paused',NULL,8,1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,0,1.80000078274998784062e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1.80000078274998784062e+09,1.80008658274998784064e+09,1.80008718274998784063e+09,NULL,298);
INSERT INTO "jobs" VALUES(59,'at-monitor','default','admin',1.80000078274998784062e+09,NULL,'28fce515e088268a20d4a60bdaeb96015a2b3634ed477de110a5b7dda5f3d9a4','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"b","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":true,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'running',NULL,3,1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,0,1.80000078274998784062e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1.80000078274998784062e+09,1.80008658274998784064e+09,1.80008718274998784063e+09,NULL,311);
INSERT INTO "jobs" VALUES(60,'at-change_cdrom','default','admin',1.80000078274998784062e+09,NULL,'0851aea9a2c6308345dcd20c7a5b480501d31189bd55848807277eee6664bfef','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"b","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":true,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'running',NULL,3,1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,0,1.80000078274998784062e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1.80000078274998784062e+09,1.80008658274998784064e+09,1.80008718274998784063e+09,NULL,312);
INSERT INTO "jobs" VALUES(61,'at-open_display','default','admin',1.80000078274998784062e+09,NULL,'0a8a4f131f93621f3411c20da356313a2d417bf58c9ab478a3e3c8a6db03fcc3','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"b","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":true,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'running',NULL,3,1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,0,1.80000078274998784062e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1.80000078274998784062e+09,1.80008658274998784064e+09,1.80008718274998784063e+09,NULL,313);
INSERT INTO "jobs" VALUES(62,'at-open_tunnel','default','admin',1.80000078274998784062e+09,NULL,'c17d88751157c1e789c2916df74ed19352c0fcc64a278331fd227e5796c7e876','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"b","image":"tick","keep":false,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":true,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'running',NULL,3,1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,0,1.80000078274998784062e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,1.80000078274998784062e+09,1.80008658274998784064e+09,1.80008718274998784063e+09,NULL,314);
INSERT INTO "jobs" VALUES(63,'image-to-upload','default','admin',1.80000078274998784062e+09,NULL,'06a0dc11104a6c2bcffc92af7149830e0ec62d2889cbae93a84279153ae824ea','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"b","image":"tick","keep":true,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'stopped','it was shut down by admin',6,1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,0,1.80000078274998784062e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,327);
INSERT INTO "jobs" VALUES(64,'image-uploaded','default','admin',1.80000078274998784062e+09,NULL,'767607e8fb87310839b54053c06f69278aac62867a10c3bba803a4ca03f7e38c','{"apart":false,"at":null,"command":null,"count":1,"cpus":1,"data_disks_mib":[],"deadline":null,"disk_mib":1,"host":"b","image":"tick","keep":true,"memory_mib":128,"name":null,"networks":["default"],"now":false,"preemptible":true,"priority":0,"project":"default","quota":"shared","requeue":false,"resources":{},"ssh_keys":[],"time_s":86400.0,"user_data":null,"via":[],"vnc":false,"where":null,"zone":null}',NULL,'{"cpus":1,"disk_mib":1,"extras":[],"memory_mib":128}','{"format":"raw","sha256":"6ccefc74a31d4da08a14c855f188233f14f0719cae95272074fc90cbe3851d97","size_bytes":1048576}','x86_64','[]',NULL,'stopped','it was shut down by admin',6,1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,0,1.80000078274998784062e+09,NULL,NULL,NULL,0,1,'[]',0,NULL,0,NULL,0.0,NULL,NULL,NULL,NULL,328);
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
INSERT INTO "operations" VALUES(1,'ec903eb8-d137-40d7-b14c-1966162bd3b5',NULL,'start','succeeded',1800000000.0,1800000000.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000000.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(2,'4c0a29d3-d0e3-48c8-8116-0cabe56b11a0',NULL,'start','succeeded',1800000000.0,1800000000.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000000.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(3,'45e54a00-9d49-459c-bf1e-5b7e7af4fbd3',NULL,'start','succeeded',1800000000.0,1800000000.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000000.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(4,'2a371bde-2258-4855-aaf1-703e7a89f3ba',NULL,'start','succeeded',1800000000.0,1800000000.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000000.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(5,'ca974053-ebea-41b4-a833-d7deccbc1f10',NULL,'start','succeeded',1800000000.0,1800000000.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000000.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(6,'ccc5e930-4fc1-41ea-8f62-48912e96c138',NULL,'start','succeeded',1800000000.0,1800000000.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000000.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(7,'f7ee153d-6c05-48cd-92b7-b0f733837a24',NULL,'start','succeeded',1800000000.0,1800000000.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000000.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(8,'7d2b9dcd-c163-418b-8422-ae72c3ed5917',NULL,'start','succeeded',1800000000.0,1800000000.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000000.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(9,'d1189814-9ec4-43fe-a219-ef5160b805e0',NULL,'start','succeeded',1800000000.0,1800000000.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000000.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(10,'d6650882-8e11-4bff-8b32-ceee02e6417d',NULL,'start','succeeded',1800000000.0,1800000000.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000000.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(11,'1137eb1b-eb9d-4b4d-b7d9-1f8d03eb844a',NULL,'start','succeeded',1800000000.0,1800000000.0,NULL,NULL,NULL,'start','full',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000000.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(12,'45e54a00-9d49-459c-bf1e-5b7e7af4fbd3',NULL,'shutdown','succeeded',1800000060.0,1800000060.0,NULL,NULL,NULL,'release','a',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000060.0,NULL,1,0,NULL,NULL,NULL,NULL,'done',1,1800000120.0,NULL,NULL);
INSERT INTO "operations" VALUES(13,'f7ee153d-6c05-48cd-92b7-b0f733837a24',NULL,'destroy','succeeded',1800000600.0,1800000600.0,NULL,NULL,NULL,'destroy','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000600.0,NULL,1,0,NULL,NULL,NULL,NULL,'cancelled',0,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(14,'ca974053-ebea-41b4-a833-d7deccbc1f10',NULL,'clean_up','succeeded',1800000600.0,1800000600.0,NULL,NULL,NULL,'destroy','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000600.0,NULL,1,0,NULL,NULL,NULL,NULL,'done',0,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(15,'ccc5e930-4fc1-41ea-8f62-48912e96c138',NULL,'clean_up','succeeded',1800000600.0,1800000600.0,NULL,NULL,NULL,'release','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000600.0,NULL,1,0,NULL,NULL,NULL,NULL,'failed',1,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(16,'7d2b9dcd-c163-418b-8422-ae72c3ed5917',NULL,'pause','succeeded',1800000600.0,1800000600.0,NULL,NULL,NULL,'pause','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000600.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(17,'d1189814-9ec4-43fe-a219-ef5160b805e0',NULL,'suspend','succeeded',1800000600.0,1800000600.0,NULL,NULL,NULL,'suspend','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000600.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(18,'d6650882-8e11-4bff-8b32-ceee02e6417d',NULL,'shutdown','succeeded',1800000600.0,1800000600.0,NULL,NULL,NULL,'release','a',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000600.0,NULL,1,0,NULL,NULL,NULL,NULL,'stopped',1,1800000660.0,NULL,NULL);
INSERT INTO "operations" VALUES(19,'1137eb1b-eb9d-4b4d-b7d9-1f8d03eb844a',NULL,'shutdown','succeeded',1800000600.0,1800000600.0,NULL,NULL,NULL,'release','full',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000600.0,NULL,1,0,NULL,NULL,NULL,NULL,'stopped',1,1800000660.0,NULL,NULL);
INSERT INTO "operations" VALUES(20,'721fbef6-4741-47cc-925f-6a9aa745178c',NULL,'start','succeeded',1800000600.0,1800000600.0,NULL,NULL,NULL,'start','fenced',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000600.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(21,'77126e96-0ee8-4349-85cd-ea716d337517',NULL,'start','succeeded',1800000600.0,1800000600.0,NULL,NULL,NULL,'start','fenced',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000600.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(22,'6d41a698-2178-45cc-a5e1-88627cfb2951',NULL,'start','succeeded',1800000600.0,1800000600.0,NULL,NULL,NULL,'start','silent',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000600.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(23,'72dd5d93-08bc-4a3d-8c08-534a5405122f',NULL,'start','succeeded',1800000600.0,1800000600.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000600.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(24,'26f37b30-e4ac-4bd2-b581-cd2f5ce17008',NULL,'start','succeeded',1800000600.0,1800000600.0,NULL,NULL,NULL,'start','fenced',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000600.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(25,'72dd5d93-08bc-4a3d-8c08-534a5405122f','72dd5d93-08bc-4a3d-8c08-534a5405122f','migrate','pending',1800000600.0,NULL,NULL,NULL,NULL,'migrate','a',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":{"libvirt_uri":"fake://b","migrate_uri":"tcp://b","places":{"disks":"/state/vms/72dd5d93-08bc-4a3d-8c08-534a5405122f","home":"/state/vms/72dd5d93-08bc-4a3d-8c08-534a5405122f","images":"/state/images","output":"/state/output","segment":"72dd5d93-08bc-4a3d-8c08-534a5405122f.2","vnc_listen":"127.0.0.1"}}}',1800000600.0,1800000810.0,6,0,'a','b',NULL,0,'failed',1,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(26,'721fbef6-4741-47cc-925f-6a9aa745178c',NULL,'clean_up','succeeded',1800000680.0,1800000680.0,NULL,NULL,NULL,'release','fenced',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000680.0,NULL,0,0,NULL,NULL,NULL,NULL,'stopped',1,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(27,'77126e96-0ee8-4349-85cd-ea716d337517',NULL,'clean_up','succeeded',1800000680.0,1800000680.0,NULL,NULL,NULL,'destroy','fenced',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000680.0,NULL,0,0,NULL,NULL,NULL,NULL,'queued',0,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(28,'26f37b30-e4ac-4bd2-b581-cd2f5ce17008',NULL,'clean_up','succeeded',1800000680.0,1800000680.0,NULL,NULL,NULL,'release','fenced',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000680.0,NULL,0,0,NULL,NULL,NULL,NULL,'failed',1,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(29,'721fbef6-4741-47cc-925f-6a9aa745178c',NULL,'sweep','pending',1800000680.0,NULL,NULL,NULL,NULL,'release','fenced',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000680.0,1.80000083274998784067e+09,5,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(30,'77126e96-0ee8-4349-85cd-ea716d337517',NULL,'sweep','pending',1800000680.0,NULL,NULL,NULL,NULL,'destroy','fenced',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000680.0,1.80000083274998784067e+09,5,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(31,'26f37b30-e4ac-4bd2-b581-cd2f5ce17008',NULL,'sweep','pending',1800000680.0,NULL,NULL,NULL,NULL,'release','fenced',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000680.0,1.80000083274998784067e+09,5,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(32,'e6b3de9c-b875-46fb-b7d4-1aa8330b9342',NULL,'start','succeeded',1800000680.0,1800000680.0,NULL,NULL,NULL,'start','full',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000680.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(33,'7ceffd79-3d92-4f11-a0ba-fe167adac0ad',NULL,'start','succeeded',1800000680.0,1800000680.0,NULL,NULL,NULL,'start','contended',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000680.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(34,'e6b3de9c-b875-46fb-b7d4-1aa8330b9342',NULL,'suspend','succeeded',1800000741.0,1800000741.0,NULL,NULL,NULL,'suspend','full',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000741.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(35,'b854f2c1-ab63-4621-ab05-74e038ee4826',NULL,'start','succeeded',1800000741.0,1800000741.0,NULL,NULL,NULL,'start','full',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000741.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(36,'7ceffd79-3d92-4f11-a0ba-fe167adac0ad','7ceffd79-3d92-4f11-a0ba-fe167adac0ad','suspend','pending',1800000770.0,NULL,NULL,NULL,NULL,'suspend','contended',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,1.80000080274998784058e+09,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(37,'f1738db4-507a-4a86-bdf5-8f4627099485','f1738db4-507a-4a86-bdf5-8f4627099485','start','pending',1800000770.0,NULL,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,1.80000080274998784058e+09,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(38,'25e6c6cf-6fd7-493c-93e9-77d9846e1737','25e6c6cf-6fd7-493c-93e9-77d9846e1737','start','pending',1800000770.0,NULL,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,1.80000080274998784058e+09,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(39,'064621e5-0608-42ad-9035-fd96907444d3',NULL,'start','failed',1800000770.0,1800000770.0,NULL,'libvirt: hypervisor.start went wrong',NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(40,'064621e5-0608-42ad-9035-fd96907444d3',NULL,'clean_up','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'destroy','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,'queued',0,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(41,'064621e5-0608-42ad-9035-fd96907444d3',NULL,'start','failed',1800000770.0,1800000770.0,NULL,'libvirt: hypervisor.start went wrong',NULL,'start','a',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(42,'064621e5-0608-42ad-9035-fd96907444d3',NULL,'clean_up','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'destroy','a',4,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,'queued',0,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(43,'74ca23f3-4152-4f6b-b2e4-669441377446',NULL,'start','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(44,'064621e5-0608-42ad-9035-fd96907444d3','064621e5-0608-42ad-9035-fd96907444d3','start','pending',1800000770.0,NULL,NULL,NULL,NULL,'start','a',5,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,1.80000080274998784058e+09,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(45,'74ca23f3-4152-4f6b-b2e4-669441377446',NULL,'shutdown','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'release','a',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,'stopped',1,1800000830.0,NULL,NULL);
INSERT INTO "operations" VALUES(46,'74ca23f3-4152-4f6b-b2e4-669441377446','74ca23f3-4152-4f6b-b2e4-669441377446','start','pending',1800000770.0,NULL,NULL,NULL,NULL,'start','a',4,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,1.80000080274998784058e+09,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(47,'811a5873-c5a9-4e7e-90d7-05a99a7925a4',NULL,'start','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(48,'811a5873-c5a9-4e7e-90d7-05a99a7925a4',NULL,'shutdown','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'release','a',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,'stopped',1,1800000830.0,NULL,NULL);
INSERT INTO "operations" VALUES(49,'811a5873-c5a9-4e7e-90d7-05a99a7925a4','811a5873-c5a9-4e7e-90d7-05a99a7925a4','start','pending',1800000770.0,NULL,NULL,NULL,NULL,'start','a',4,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,1.80000080274998784058e+09,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(50,'f1c00aff-cdfa-41b3-90a8-bcea0d8682fb',NULL,'start','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(51,'f1c00aff-cdfa-41b3-90a8-bcea0d8682fb',NULL,'suspend','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'suspend','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(52,'f1c00aff-cdfa-41b3-90a8-bcea0d8682fb','f1c00aff-cdfa-41b3-90a8-bcea0d8682fb','resume','pending',1800000770.0,NULL,NULL,NULL,NULL,'resume','a',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,1.80000080274998784058e+09,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(53,'5a5a17cb-9a70-4c5b-b065-1615f5f30653',NULL,'start','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(54,'5a5a17cb-9a70-4c5b-b065-1615f5f30653','5a5a17cb-9a70-4c5b-b065-1615f5f30653','suspend','pending',1800000770.0,NULL,NULL,NULL,NULL,'suspend','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,1.80000080274998784058e+09,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(55,'865adf9c-9f8f-471d-b49b-877c0c874a96',NULL,'start','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(56,'865adf9c-9f8f-471d-b49b-877c0c874a96','865adf9c-9f8f-471d-b49b-877c0c874a96','shutdown','pending',1800000770.0,NULL,NULL,NULL,NULL,'shutdown','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,1.80000078374998784061e+09,2,0,NULL,NULL,NULL,NULL,'done',0,1800000830.0,NULL,NULL);
INSERT INTO "operations" VALUES(57,'075651a1-3649-4455-8201-57d80eabbc30',NULL,'start','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(58,'075651a1-3649-4455-8201-57d80eabbc30','075651a1-3649-4455-8201-57d80eabbc30','shutdown','pending',1800000770.0,NULL,NULL,NULL,NULL,'release','a',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,1.80000080274998784058e+09,2,0,NULL,NULL,NULL,NULL,'stopped',1,1800000830.0,NULL,NULL);
INSERT INTO "operations" VALUES(59,'2d95373e-5e46-4604-b2e0-42bb7fbe6245',NULL,'start','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(60,'2d95373e-5e46-4604-b2e0-42bb7fbe6245','2d95373e-5e46-4604-b2e0-42bb7fbe6245','destroy','pending',1800000770.0,NULL,NULL,NULL,NULL,'destroy','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,1.80000080274998784058e+09,2,0,NULL,NULL,NULL,NULL,'cancelled',0,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(61,'5283fc1d-08b6-40b4-941a-703838563f5f',NULL,'start','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'start','stubborn',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(62,'5283fc1d-08b6-40b4-941a-703838563f5f','5283fc1d-08b6-40b4-941a-703838563f5f','shutdown','pending',1800000770.0,NULL,NULL,NULL,NULL,'shutdown','stubborn',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,1.80000078374998784061e+09,2,0,NULL,NULL,NULL,NULL,'stopped',1,1800000830.0,NULL,NULL);
INSERT INTO "operations" VALUES(63,'38ca69cb-80b1-442b-9d16-215518ee166d',NULL,'start','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(64,'43aedfd0-45d8-4b0f-8d6a-c11963747ac8','43aedfd0-45d8-4b0f-8d6a-c11963747ac8','prefetch','pending',1800000770.0,NULL,NULL,NULL,NULL,'prefetch','imageless',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,1.80000080274998784058e+09,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(65,'38ca69cb-80b1-442b-9d16-215518ee166d','38ca69cb-80b1-442b-9d16-215518ee166d','clean_up','pending',1800000770.0,NULL,NULL,NULL,NULL,'release','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,1.80000080274998784058e+09,2,0,NULL,NULL,NULL,NULL,'failed',1,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(66,'fabf7725-5f6c-46da-868b-9ab2478b0138',NULL,'start','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(67,'b175940b-c4cb-4ed1-a9e2-e892fd595ba2','b175940b-c4cb-4ed1-a9e2-e892fd595ba2','start','pending',1800000770.0,NULL,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,1.80000080274998784058e+09,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(68,'32cff6e8-9ec1-4fef-ad32-c18858d8279a',NULL,'start','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(69,'ec163bae-ff75-4112-a899-d506328bdb1f',NULL,'start','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(70,'32cff6e8-9ec1-4fef-ad32-c18858d8279a',NULL,'suspend','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'suspend','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(71,'ec163bae-ff75-4112-a899-d506328bdb1f','ec163bae-ff75-4112-a899-d506328bdb1f','suspend','pending',1800000770.0,NULL,NULL,NULL,NULL,'suspend','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,1.80000080274998784058e+09,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(72,'b05a8fa2-25e3-4230-80fe-389b5f8680d4',NULL,'start','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(73,'1fa77193-d65c-441e-954c-2664b1a16e17',NULL,'start','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(74,'b05a8fa2-25e3-4230-80fe-389b5f8680d4',NULL,'suspend','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'suspend','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(75,'1fa77193-d65c-441e-954c-2664b1a16e17','1fa77193-d65c-441e-954c-2664b1a16e17','suspend','pending',1800000770.0,NULL,NULL,NULL,NULL,'suspend','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,1.80000080274998784058e+09,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(76,'be7dc15e-15d4-46d5-a123-03fb3433b51d',NULL,'start','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(77,'13fd5009-4452-429b-b7f8-890564b6d031',NULL,'start','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(78,'be7dc15e-15d4-46d5-a123-03fb3433b51d',NULL,'suspend','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'suspend','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(79,'13fd5009-4452-429b-b7f8-890564b6d031',NULL,'suspend','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'suspend','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(80,'be7dc15e-15d4-46d5-a123-03fb3433b51d',NULL,'resume','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'resume','a',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(81,'13fd5009-4452-429b-b7f8-890564b6d031','13fd5009-4452-429b-b7f8-890564b6d031','resume','pending',1800000770.0,NULL,NULL,NULL,NULL,'resume','a',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,1.80000080274998784058e+09,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(82,'412506f6-fd43-4ff8-aa52-5a2f7b46d6b7',NULL,'start','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(83,'fa97b71f-890e-4f7a-9a57-e83551d826ba',NULL,'start','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(84,'412506f6-fd43-4ff8-aa52-5a2f7b46d6b7',NULL,'suspend','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'suspend','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(85,'fa97b71f-890e-4f7a-9a57-e83551d826ba',NULL,'suspend','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'suspend','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(86,'412506f6-fd43-4ff8-aa52-5a2f7b46d6b7',NULL,'resume','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'resume','a',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(87,'fa97b71f-890e-4f7a-9a57-e83551d826ba','fa97b71f-890e-4f7a-9a57-e83551d826ba','resume','pending',1800000770.0,NULL,NULL,NULL,NULL,'resume','a',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,1.80000080274998784058e+09,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(88,'9bbafdcc-6642-430f-b835-ddefb4b2e9ad',NULL,'start','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(89,'9bbafdcc-6642-430f-b835-ddefb4b2e9ad','9bbafdcc-6642-430f-b835-ddefb4b2e9ad','migrate','pending',1800000770.0,NULL,NULL,NULL,NULL,'prepare_migration','b',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,1.80000080274998784058e+09,2,0,'a','b',NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(90,'3314d505-1d03-438b-955b-f56cdaa3df9e',NULL,'start','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(91,'3314d505-1d03-438b-955b-f56cdaa3df9e','3314d505-1d03-438b-955b-f56cdaa3df9e','migrate','pending',1800000770.0,NULL,NULL,NULL,NULL,'migrate','a',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":{"libvirt_uri":"fake://b","migrate_uri":"tcp://b","places":{"disks":"/state/vms/3314d505-1d03-438b-955b-f56cdaa3df9e","home":"/state/vms/3314d505-1d03-438b-955b-f56cdaa3df9e","images":"/state/images","output":"/state/output","segment":"3314d505-1d03-438b-955b-f56cdaa3df9e.2","vnc_listen":"127.0.0.1"}}}',1800000770.0,1.80000080274998784058e+09,2,0,'a','b',NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(92,'1debfb19-6ab7-4dd5-a21c-8a4249cdeb11',NULL,'start','succeeded',1800000770.0,1800000770.0,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1800000770.0,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(93,'1debfb19-6ab7-4dd5-a21c-8a4249cdeb11','1debfb19-6ab7-4dd5-a21c-8a4249cdeb11','migrate','pending',1800000770.0,NULL,8.3999919891357421875e-01,NULL,NULL,'confirm_migration','b',4,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000077254999756816e+09,1.80000080274998784058e+09,2,0,'a','b','absent',0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(94,'79448838-8fbc-4c12-98ec-9ca57f5e124d',NULL,'start','succeeded',1.80000077254999756816e+09,1.80000077254999756816e+09,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000077254999756816e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(95,'79448838-8fbc-4c12-98ec-9ca57f5e124d','79448838-8fbc-4c12-98ec-9ca57f5e124d','migrate','pending',1.80000077254999756816e+09,NULL,1.0,NULL,NULL,'destroy','a',5,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000077509999513621e+09,1.80000078509999513623e+09,1,0,'a','b','running',0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(96,'98ddac59-e931-426f-a550-292e3f7aa00f',NULL,'start','succeeded',1.80000077509999513621e+09,1.80000077509999513621e+09,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000077509999513621e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(97,'98ddac59-e931-426f-a550-292e3f7aa00f',NULL,'pause','succeeded',1.80000077509999513621e+09,1.80000077509999513621e+09,NULL,NULL,NULL,'pause','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000077509999513621e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(98,'98ddac59-e931-426f-a550-292e3f7aa00f','98ddac59-e931-426f-a550-292e3f7aa00f','migrate','pending',1.80000077509999513621e+09,NULL,1.0,NULL,NULL,'destroy','a',6,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000077764999270434e+09,1.80000078764999270437e+09,1,0,'a','b','paused',1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(99,'6e52ee80-86e9-4577-8ab9-140a6e3cb398',NULL,'start','succeeded',1.80000077764999270434e+09,1.80000077764999270434e+09,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000077764999270434e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(100,'6e52ee80-86e9-4577-8ab9-140a6e3cb398','6e52ee80-86e9-4577-8ab9-140a6e3cb398','migrate','pending',1.80000077764999270434e+09,NULL,NULL,'it was cancelled',NULL,'abort_migration','a',4,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000077764999270434e+09,1.80000078764999270437e+09,1,0,'a','b',NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(101,'70f9d519-00d7-46b3-81fa-fcfc48ad2a64',NULL,'start','succeeded',1.80000077764999270434e+09,1.80000077764999270434e+09,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000077764999270434e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(102,'70f9d519-00d7-46b3-81fa-fcfc48ad2a64','70f9d519-00d7-46b3-81fa-fcfc48ad2a64','migrate','pending',1.80000077764999270434e+09,NULL,1.0,NULL,NULL,'destroy','a',5,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078019999027248e+09,1.80000079019999027251e+09,1,0,'a','b','paused',0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(103,'2efb0833-c517-4842-be47-ca5b37ab86e7',NULL,'start','succeeded',1.80000078019999027248e+09,1.80000078019999027248e+09,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078019999027248e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(104,'2efb0833-c517-4842-be47-ca5b37ab86e7','2efb0833-c517-4842-be47-ca5b37ab86e7','migrate','pending',1.80000078019999027248e+09,NULL,NULL,NULL,NULL,'migrate','a',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":{"libvirt_uri":"fake://b","migrate_uri":"tcp://b","places":{"disks":"/state/vms/2efb0833-c517-4842-be47-ca5b37ab86e7","home":"/state/vms/2efb0833-c517-4842-be47-ca5b37ab86e7","images":"/state/images","output":"/state/output","segment":"2efb0833-c517-4842-be47-ca5b37ab86e7.2","vnc_listen":"127.0.0.1"}}}',1.80000078019999027248e+09,1.80000079019999027251e+09,1,0,'a','b',NULL,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(105,'cb064abb-0216-4078-8291-9cd6e868fde6',NULL,'start','succeeded',1.80000078019999027248e+09,1.80000078019999027248e+09,NULL,NULL,NULL,'start','b',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078019999027248e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(106,'cb064abb-0216-4078-8291-9cd6e868fde6',NULL,'migrate','succeeded',1.80000078019999027248e+09,1.80000078274998784062e+09,1.0,NULL,NULL,'destroy','b',5,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,'b','a','running',0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(107,'cb064abb-0216-4078-8291-9cd6e868fde6',NULL,'suspend','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'suspend','a',6,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(108,'f6a321eb-ef59-4c91-b269-5f2b7d469cb2',NULL,'start','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(109,'f6a321eb-ef59-4c91-b269-5f2b7d469cb2',NULL,'suspend','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'suspend','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(110,'f6a321eb-ef59-4c91-b269-5f2b7d469cb2','f6a321eb-ef59-4c91-b269-5f2b7d469cb2','move','pending',1.80000078274998784062e+09,NULL,NULL,NULL,NULL,'export','a',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,1.80000079274998784064e+09,1,0,'a','b',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(111,'122c32ac-12fc-4234-b8bf-6ff7e7f070c4',NULL,'start','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(112,'122c32ac-12fc-4234-b8bf-6ff7e7f070c4',NULL,'suspend','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'suspend','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(113,'122c32ac-12fc-4234-b8bf-6ff7e7f070c4','122c32ac-12fc-4234-b8bf-6ff7e7f070c4','move','pending',1.80000078274998784062e+09,NULL,NULL,NULL,NULL,'import','b',4,'{"command":null,"door":"console","everywhere":false,"files":[{"name":"disk0.qcow2","sha256":"637b09710692ef02b4a094341ba610fa3ea844db32644a1a8668c30e79c6da29","size_bytes":6},{"name":"memory","sha256":"a7557430294f0d08723aff364a7bed537dfc3d243e3721b77f4db2d54358051b","size_bytes":42}],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,1.80000079274998784064e+09,1,0,'a','b',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(114,'2b6ddc0e-b2da-44c9-a08f-1bad5d5c8028',NULL,'start','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'start','a',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(115,'2b6ddc0e-b2da-44c9-a08f-1bad5d5c8028',NULL,'suspend','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'suspend','a',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(116,'2b6ddc0e-b2da-44c9-a08f-1bad5d5c8028','2b6ddc0e-b2da-44c9-a08f-1bad5d5c8028','move','pending',1.80000078274998784062e+09,NULL,NULL,NULL,NULL,'destroy','a',5,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,1.80000079274998784064e+09,1,0,'a','b',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(117,'11bf6dd8-79d2-4529-b1cb-a1576b9f8b87',NULL,'start','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'start','emptied',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(118,'11bf6dd8-79d2-4529-b1cb-a1576b9f8b87',NULL,'suspend','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'suspend','emptied',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(119,'af0b2d40-34a9-411e-8552-c7986813e2eb',NULL,'start','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'start','emptied',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(120,'af0b2d40-34a9-411e-8552-c7986813e2eb',NULL,'shutdown','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'release','emptied',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,'stopped',1,1.80000084274998784069e+09,NULL,NULL);
INSERT INTO "operations" VALUES(121,'11bf6dd8-79d2-4529-b1cb-a1576b9f8b87','11bf6dd8-79d2-4529-b1cb-a1576b9f8b87','resume','pending',1.80000078274998784062e+09,NULL,NULL,NULL,NULL,'export','emptied',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,1.80000079274998784064e+09,1,0,'emptied','b',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(122,'af0b2d40-34a9-411e-8552-c7986813e2eb','af0b2d40-34a9-411e-8552-c7986813e2eb','start','pending',1.80000078274998784062e+09,NULL,NULL,NULL,NULL,'import','b',5,'{"command":null,"door":"console","everywhere":false,"files":[{"name":"disk0.qcow2","sha256":"637b09710692ef02b4a094341ba610fa3ea844db32644a1a8668c30e79c6da29","size_bytes":6}],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,1.80000079274998784064e+09,1,0,'emptied','b',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(123,'057e3b71-ab24-45aa-99f8-c02c4c526103',NULL,'start','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'start','b',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(124,'057e3b71-ab24-45aa-99f8-c02c4c526103','057e3b71-ab24-45aa-99f8-c02c4c526103','reboot','pending',1.80000078274998784062e+09,NULL,NULL,NULL,NULL,'reboot','b',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,1.80000079274998784064e+09,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(125,'7571bc78-0a69-48ae-9f8f-ef686ed36ce6',NULL,'start','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'start','b',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(126,'7571bc78-0a69-48ae-9f8f-ef686ed36ce6','7571bc78-0a69-48ae-9f8f-ef686ed36ce6','reset','pending',1.80000078274998784062e+09,NULL,NULL,NULL,NULL,'reset','b',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,1.80000079274998784064e+09,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(127,'5d5fb191-4b33-43df-a39e-33825e02e2ea',NULL,'start','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'start','b',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(128,'5d5fb191-4b33-43df-a39e-33825e02e2ea','5d5fb191-4b33-43df-a39e-33825e02e2ea','pause','pending',1.80000078274998784062e+09,NULL,NULL,NULL,NULL,'pause','b',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,1.80000079274998784064e+09,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(129,'c0ecba4f-4381-40a6-a74a-6e5bdc0e7e63',NULL,'start','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'start','b',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(130,'c0ecba4f-4381-40a6-a74a-6e5bdc0e7e63',NULL,'pause','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'pause','b',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(131,'c0ecba4f-4381-40a6-a74a-6e5bdc0e7e63','c0ecba4f-4381-40a6-a74a-6e5bdc0e7e63','unpause','pending',1.80000078274998784062e+09,NULL,NULL,NULL,NULL,'unpause','b',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,1.80000079274998784064e+09,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(132,'68f670d6-0c89-49a8-831f-3d40220f4627',NULL,'start','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'start','b',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(133,'f77e838f-aac2-49b0-8a06-2f03997c3c75',NULL,'start','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'start','b',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(134,'9bd1d7bd-042e-4e14-8ea0-fe551a2930bd',NULL,'start','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'start','b',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(135,'f0c3b20b-ca85-488b-93f5-e747a4b78422',NULL,'start','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'start','b',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(136,'68f670d6-0c89-49a8-831f-3d40220f4627','68f670d6-0c89-49a8-831f-3d40220f4627','monitor','pending',1.80000078274998784062e+09,NULL,NULL,NULL,NULL,'monitor','b',2,'{"command":"info status","door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,1.80000079274998784064e+09,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(137,'f77e838f-aac2-49b0-8a06-2f03997c3c75','f77e838f-aac2-49b0-8a06-2f03997c3c75','change_cdrom','pending',1.80000078274998784062e+09,NULL,NULL,NULL,NULL,'change_cdrom','b',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,1.80000079274998784064e+09,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"format":"raw","sha256":"c387fae3f16adf5a8db085472354684d339a1cb1cb3b7b2ed07779e65a470da4","size_bytes":6}',NULL);
INSERT INTO "operations" VALUES(138,'9bd1d7bd-042e-4e14-8ea0-fe551a2930bd','9bd1d7bd-042e-4e14-8ea0-fe551a2930bd','open_display','pending',1.80000078274998784062e+09,NULL,NULL,NULL,NULL,'open_display','b',2,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":"o7vrv6ML","shared_storage":false,"target":null}',1.80000078274998784062e+09,1.80000079274998784064e+09,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(139,'f0c3b20b-ca85-488b-93f5-e747a4b78422','f0c3b20b-ca85-488b-93f5-e747a4b78422','open_tunnel','pending',1.80000078274998784062e+09,NULL,NULL,NULL,NULL,'open_tunnel','b',2,'{"command":null,"door":"ssh","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,1.80000079274998784064e+09,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(140,'6fd432b7-85a9-4f4f-b718-556345c59cbf',NULL,'start','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'start','b',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(141,'6fd432b7-85a9-4f4f-b718-556345c59cbf',NULL,'shutdown','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'release','b',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,'stopped',1,1.80000084274998784069e+09,NULL,NULL);
INSERT INTO "operations" VALUES(142,'1c4c176a-dbf8-42d4-85fb-9ca61c45aa14',NULL,'start','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'start','b',1,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "operations" VALUES(143,'1c4c176a-dbf8-42d4-85fb-9ca61c45aa14',NULL,'shutdown','succeeded',1.80000078274998784062e+09,1.80000078274998784062e+09,NULL,NULL,NULL,'release','b',3,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,NULL,1,0,NULL,NULL,NULL,NULL,'stopped',1,1.80000084274998784069e+09,NULL,NULL);
INSERT INTO "operations" VALUES(144,'6fd432b7-85a9-4f4f-b718-556345c59cbf','6fd432b7-85a9-4f4f-b718-556345c59cbf','save_image','pending',1.80000078274998784062e+09,NULL,NULL,NULL,NULL,'save_image','b',4,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,1.80000079274998784064e+09,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'image-to-upload');
INSERT INTO "operations" VALUES(145,'1c4c176a-dbf8-42d4-85fb-9ca61c45aa14','1c4c176a-dbf8-42d4-85fb-9ca61c45aa14','save_image','pending',1.80000078274998784062e+09,NULL,NULL,NULL,NULL,'save_image','b',4,'{"command":null,"door":"console","everywhere":false,"files":[],"force":false,"has_disks":false,"moving":false,"password":null,"shared_storage":false,"target":null}',1.80000078274998784062e+09,1.80000079274998784064e+09,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"format":"qcow2","sha256":"ba61fd9395972265fe65bdc7fe8680121b9fdc15597ac739c531d6b5c17bb46b","size_bytes":11}','image-uploaded');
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
INSERT INTO "pulses" VALUES('a',3865470566400000097,3865470566400000101,1800000770.0,0.0,NULL,'[["ec903eb8-d137-40d7-b14c-1966162bd3b5",0.0,128,1,0,0,0,0],["4c0a29d3-d0e3-48c8-8116-0cabe56b11a0",0.0,128,1,0,0,0,0],["2a371bde-2258-4855-aaf1-703e7a89f3ba",0.0,128,1,0,0,0,0],["7d2b9dcd-c163-418b-8422-ae72c3ed5917",0.0,128,1,0,0,0,0],["72dd5d93-08bc-4a3d-8c08-534a5405122f",0.0,128,1,0,0,0,0]]',0,NULL);
INSERT INTO "pulses" VALUES('b',3865470566400000076,3865470566400000092,1800000770.0,0.0,NULL,'[]',0,NULL);
INSERT INTO "pulses" VALUES('fenced',3865470566400000031,0,1800000600.0,0.0,NULL,'[]',0,NULL);
INSERT INTO "pulses" VALUES('full',3865470566400000081,0,1800000770.0,0.0,NULL,'[["b854f2c1-ab63-4621-ab05-74e038ee4826",0.0,128,1,0,0,0,0]]',0,NULL);
INSERT INTO "pulses" VALUES('contended',3865470566400000076,0,1800000770.0,0.0,NULL,'[["7ceffd79-3d92-4f11-a0ba-fe167adac0ad",0.0,128,1,0,0,0,0]]',0,NULL);
INSERT INTO "pulses" VALUES('stubborn',3865470566400000075,0,1800000770.0,0.0,NULL,'[]',0,NULL);
INSERT INTO "pulses" VALUES('silent',3865470566400000031,0,1800000600.0,0.0,NULL,'[]',0,NULL);
INSERT INTO "pulses" VALUES('emptied',3865470566400000075,0,1800000770.0,0.0,NULL,'[]',0,NULL);
INSERT INTO "pulses" VALUES('imageless',3865470566400000075,0,1800000770.0,0.0,NULL,'[]',0,NULL);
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
INSERT INTO "tokens" VALUES(2,'ada','bd8ff38fae8623b57a5d2bb1d8b17f12087de172e54ee6735c74f29c7f2e6b9b',1800000000.0,NULL);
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
INSERT INTO "uses" VALUES('default','admin',3.96146279666399459534e+03,5.07067237972991308181e+05,1.80000078274998784062e+09);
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
INSERT INTO "vms" VALUES('ec903eb8-d137-40d7-b14c-1966162bd3b5',1,0,'running','a',1,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:ce","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000000.0,NULL);
INSERT INTO "vms" VALUES('4c0a29d3-d0e3-48c8-8116-0cabe56b11a0',2,0,'running','a',1,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:cf","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,1,NULL,1800000000.0,NULL);
INSERT INTO "vms" VALUES('45e54a00-9d49-459c-bf1e-5b7e7af4fbd3',3,0,'done','a',3,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:d0","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('2a371bde-2258-4855-aaf1-703e7a89f3ba',4,0,'running','a',1,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:d1","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000000.0,NULL);
INSERT INTO "vms" VALUES('ca974053-ebea-41b4-a833-d7deccbc1f10',5,0,'done','a',2,0,0,'[{"kind":"user","mac":"52:31:d8:2c:07:d2","network":"default","source":null}]','[]',NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('ccc5e930-4fc1-41ea-8f62-48912e96c138',6,0,'failed','a',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:d3","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('f7ee153d-6c05-48cd-92b7-b0f733837a24',7,0,'cancelled','a',2,0,0,'[{"kind":"user","mac":"52:31:d8:2c:07:d4","network":"default","source":null}]','[]',NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('7d2b9dcd-c163-418b-8422-ae72c3ed5917',8,0,'paused','a',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:d5","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000000.0,NULL);
INSERT INTO "vms" VALUES('d1189814-9ec4-43fe-a219-ef5160b805e0',9,0,'suspended','a',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:d6","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('d6650882-8e11-4bff-8b32-ceee02e6417d',10,0,'stopped','a',3,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:d7","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('1137eb1b-eb9d-4b4d-b7d9-1f8d03eb844a',11,0,'queued','full',3,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:d8","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('7d35e1b4-4998-431f-aa16-258c3a232f55',12,0,'scheduled',NULL,0,0,0,'[{"kind":"user","mac":"52:31:d8:2c:07:d9","network":"default","source":null}]','[]',NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('6ee680d0-fb8e-48ec-8106-508a5c090534',13,0,'held',NULL,0,0,0,'[{"kind":"user","mac":"52:31:d8:2c:07:da","network":"default","source":null}]','[]',NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('721fbef6-4741-47cc-925f-6a9aa745178c',14,0,'stopped','fenced',3,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:db","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('77126e96-0ee8-4349-85cd-ea716d337517',15,0,'queued',NULL,3,0,0,'[{"kind":"user","mac":"52:31:d8:2c:07:dc","network":"default","source":null}]','[]',NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('6d41a698-2178-45cc-a5e1-88627cfb2951',16,0,'running','silent',1,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:dd","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000600.0,NULL);
INSERT INTO "vms" VALUES('72dd5d93-08bc-4a3d-8c08-534a5405122f',17,0,'migrating','a',3,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:de","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000600.0,NULL);
INSERT INTO "vms" VALUES('26f37b30-e4ac-4bd2-b581-cd2f5ce17008',17,1,'failed','fenced',3,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:df","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('e6b3de9c-b875-46fb-b7d4-1aa8330b9342',18,0,'suspended','full',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:e0","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('7ceffd79-3d92-4f11-a0ba-fe167adac0ad',19,0,'suspending','contended',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:e1","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000680.0,NULL);
INSERT INTO "vms" VALUES('b854f2c1-ab63-4621-ab05-74e038ee4826',20,0,'running','full',1,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:e2","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000741.0,NULL);
INSERT INTO "vms" VALUES('c8b262ec-e669-4409-a879-abd758278b14',21,0,'queued',NULL,0,0,0,'[{"kind":"user","mac":"52:31:d8:2c:07:e3","network":"default","source":null}]','[]',NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('76aceee5-a8d1-46b3-bb21-4fec4afe50d4',21,1,'queued',NULL,0,0,0,'[{"kind":"user","mac":"52:31:d8:2c:07:e4","network":"default","source":null}]','[]',NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('b9c1648a-0bc0-49ae-82fa-2b64fd557ed6',22,0,'queued',NULL,0,0,0,'[{"kind":"user","mac":"52:31:d8:2c:07:e5","network":"default","source":null}]','[]',NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('f1738db4-507a-4a86-bdf5-8f4627099485',23,0,'starting','a',1,0,0,'[{"kind":"user","mac":"52:31:d8:2c:07:e6","network":"default","source":null}]','[]',NULL,NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('25e6c6cf-6fd7-493c-93e9-77d9846e1737',24,0,'starting','a',1,0,0,'[{"kind":"user","mac":"52:31:d8:2c:07:e7","network":"default","source":null}]','[]',NULL,NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('064621e5-0608-42ad-9035-fd96907444d3',25,0,'starting','a',5,0,0,'[{"kind":"user","mac":"52:31:d8:2c:07:e8","network":"default","source":null}]','[]',NULL,NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('74ca23f3-4152-4f6b-b2e4-669441377446',26,0,'starting','a',4,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:e9","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('811a5873-c5a9-4e7e-90d7-05a99a7925a4',27,0,'starting','a',4,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:ea","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('f1c00aff-cdfa-41b3-90a8-bcea0d8682fb',28,0,'resuming','a',3,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:eb","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('5a5a17cb-9a70-4c5b-b065-1615f5f30653',29,0,'suspending','a',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:ec","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('865adf9c-9f8f-471d-b49b-877c0c874a96',30,0,'stopping','a',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:ed","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('075651a1-3649-4455-8201-57d80eabbc30',31,0,'stopping','a',3,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:ee","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('2d95373e-5e46-4604-b2e0-42bb7fbe6245',32,0,'stopping','a',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:ef","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('5283fc1d-08b6-40b4-941a-703838563f5f',33,0,'stopping','stubborn',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:f0","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('38ca69cb-80b1-442b-9d16-215518ee166d',34,0,'stopping','a',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:f1","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('43aedfd0-45d8-4b0f-8d6a-c11963747ac8',35,0,'scheduled',NULL,1,0,0,'[{"kind":"user","mac":"52:31:d8:2c:07:f2","network":"default","source":null}]','[]',NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('fabf7725-5f6c-46da-868b-9ab2478b0138',36,0,'running','a',1,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:f3","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('b175940b-c4cb-4ed1-a9e2-e892fd595ba2',36,1,'starting','a',1,0,0,'[{"kind":"user","mac":"52:31:d8:2c:07:f4","network":"default","source":null}]','[]',NULL,NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('32cff6e8-9ec1-4fef-ad32-c18858d8279a',37,0,'suspended','a',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:f5","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('ec163bae-ff75-4112-a899-d506328bdb1f',37,1,'suspending','a',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:f6","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('b05a8fa2-25e3-4230-80fe-389b5f8680d4',38,0,'suspended','a',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:f7","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('1fa77193-d65c-441e-954c-2664b1a16e17',38,1,'suspending','a',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:f8","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('be7dc15e-15d4-46d5-a123-03fb3433b51d',39,0,'running','a',3,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:f9","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('13fd5009-4452-429b-b7f8-890564b6d031',39,1,'resuming','a',3,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:fa","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('412506f6-fd43-4ff8-aa52-5a2f7b46d6b7',40,0,'running','a',3,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:fb","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('fa97b71f-890e-4f7a-9a57-e83551d826ba',40,1,'resuming','a',3,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:fc","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('9bbafdcc-6642-430f-b835-ddefb4b2e9ad',41,0,'migrating','a',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:fd","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('3314d505-1d03-438b-955b-f56cdaa3df9e',42,0,'migrating','a',3,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:fe","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('1debfb19-6ab7-4dd5-a21c-8a4249cdeb11',43,0,'migrating','a',4,1,0,'[{"kind":"user","mac":"52:31:d8:2c:07:ff","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1800000770.0,NULL);
INSERT INTO "vms" VALUES('79448838-8fbc-4c12-98ec-9ca57f5e124d',44,0,'migrating','b',5,1,0,'[{"kind":"user","mac":"52:31:d8:2c:08:00","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1.80000077254999756816e+09,NULL);
INSERT INTO "vms" VALUES('98ddac59-e931-426f-a550-292e3f7aa00f',45,0,'migrating','b',6,1,0,'[{"kind":"user","mac":"52:31:d8:2c:08:01","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1.80000077509999513621e+09,NULL);
INSERT INTO "vms" VALUES('6e52ee80-86e9-4577-8ab9-140a6e3cb398',46,0,'migrating','a',4,1,0,'[{"kind":"user","mac":"52:31:d8:2c:08:02","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1.80000077764999270434e+09,NULL);
INSERT INTO "vms" VALUES('70f9d519-00d7-46b3-81fa-fcfc48ad2a64',47,0,'migrating','b',5,1,0,'[{"kind":"user","mac":"52:31:d8:2c:08:03","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1.80000077764999270434e+09,NULL);
INSERT INTO "vms" VALUES('2efb0833-c517-4842-be47-ca5b37ab86e7',48,0,'migrating','a',3,1,0,'[{"kind":"user","mac":"52:31:d8:2c:08:04","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1.80000078019999027248e+09,NULL);
INSERT INTO "vms" VALUES('cb064abb-0216-4078-8291-9cd6e868fde6',49,0,'suspended','a',6,1,0,'[{"kind":"user","mac":"52:31:d8:2c:08:05","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('f6a321eb-ef59-4c91-b269-5f2b7d469cb2',50,0,'suspended','a',3,1,0,'[{"kind":"user","mac":"52:31:d8:2c:08:06","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('122c32ac-12fc-4234-b8bf-6ff7e7f070c4',51,0,'suspended','a',4,1,0,'[{"kind":"user","mac":"52:31:d8:2c:08:07","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('2b6ddc0e-b2da-44c9-a08f-1bad5d5c8028',52,0,'suspended','b',5,1,0,'[{"kind":"user","mac":"52:31:d8:2c:08:08","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('11bf6dd8-79d2-4529-b1cb-a1576b9f8b87',53,0,'resuming','emptied',3,1,0,'[{"kind":"user","mac":"52:31:d8:2c:08:09","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1.80000078274998784062e+09,NULL);
INSERT INTO "vms" VALUES('af0b2d40-34a9-411e-8552-c7986813e2eb',54,0,'starting','emptied',5,1,0,'[{"kind":"user","mac":"52:31:d8:2c:08:0a","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1.80000078274998784062e+09,NULL);
INSERT INTO "vms" VALUES('057e3b71-ab24-45aa-99f8-c02c4c526103',55,0,'running','b',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:08:0b","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1.80000078274998784062e+09,NULL);
INSERT INTO "vms" VALUES('7571bc78-0a69-48ae-9f8f-ef686ed36ce6',56,0,'running','b',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:08:0c","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1.80000078274998784062e+09,NULL);
INSERT INTO "vms" VALUES('5d5fb191-4b33-43df-a39e-33825e02e2ea',57,0,'running','b',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:08:0d","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1.80000078274998784062e+09,NULL);
INSERT INTO "vms" VALUES('c0ecba4f-4381-40a6-a74a-6e5bdc0e7e63',58,0,'paused','b',3,1,0,'[{"kind":"user","mac":"52:31:d8:2c:08:0e","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1.80000078274998784062e+09,NULL);
INSERT INTO "vms" VALUES('68f670d6-0c89-49a8-831f-3d40220f4627',59,0,'running','b',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:08:0f","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1.80000078274998784062e+09,NULL);
INSERT INTO "vms" VALUES('f77e838f-aac2-49b0-8a06-2f03997c3c75',60,0,'running','b',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:08:10","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1.80000078274998784062e+09,NULL);
INSERT INTO "vms" VALUES('9bd1d7bd-042e-4e14-8ea0-fe551a2930bd',61,0,'running','b',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:08:11","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1.80000078274998784062e+09,NULL);
INSERT INTO "vms" VALUES('f0c3b20b-ca85-488b-93f5-e747a4b78422',62,0,'running','b',2,1,0,'[{"kind":"user","mac":"52:31:d8:2c:08:12","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,1.80000078274998784062e+09,NULL);
INSERT INTO "vms" VALUES('6fd432b7-85a9-4f4f-b718-556345c59cbf',63,0,'stopped','b',4,1,0,'[{"kind":"user","mac":"52:31:d8:2c:08:13","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,NULL,NULL);
INSERT INTO "vms" VALUES('1c4c176a-dbf8-42d4-85fb-9ca61c45aa14',64,0,'stopped','b',4,1,0,'[{"kind":"user","mac":"52:31:d8:2c:08:14","network":"default","source":null}]','[]','{"accel":"tcg","cpu_model":"Westmere","machine":"pc-i440fx-7.2"}',NULL,0,NULL,NULL,NULL);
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
INSERT INTO "sqlite_sequence" VALUES('events',380);
COMMIT;
