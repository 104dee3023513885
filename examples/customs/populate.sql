-- twdb: test data for sqlite
-- seed: 1
-- coverage: 659 of 659 valid 2-way tuples planned, in 45 records (lower bound 45)
-- statements: split
-- load with: sqlite3 -bail DATABASE < FILE

PRAGMA foreign_keys = ON;
BEGIN IMMEDIATE;

-- twdb: customers
INSERT INTO "customers" ("id", "kind", "name", "email", "created_at") VALUES
  (1, 'private', 'Wilber Bartoletti', 'wilber.bartoletti1@example.org', '2021-10-16 08:10:04'),
  (2, 'business', 'Chanelle Batz', 'chanelle.batz2@example.net', '2021-01-27 09:43:09'),
  (3, 'private', 'Tyrell Zulauf', 'tyrell.zulauf3@example.com', '2022-03-25 11:02:07'),
  (4, 'business', 'Lesley Considine', 'lesley.considine4@example.com', '2022-09-04 21:54:33'),
  (5, 'business', 'Ignacio Goyette', 'ignacio.goyette5@example.com', '2023-10-28 16:47:00'),
  (6, 'business', 'Tiffany DuBuque', 'tiffany.dubuque6@example.org', '2021-06-24 22:14:35'),
  (7, 'private', 'Zackary Gislason', 'zackary.gislason7@example.com', '2021-01-07 22:23:32'),
  (8, 'private', 'Mitchel McLaughlin', 'mitchel.mclaughlin8@example.com', '2023-01-15 03:28:14'),
  (9, 'business', 'Kaylie Skiles', 'kaylie.skiles9@example.net', '2023-04-01 07:08:23'),
  (10, 'private', 'Sven Grimes', 'sven.grimes10@example.org', '2023-01-20 11:17:47'),
  (11, 'business', 'Angus Metz', 'angus.metz11@example.org', '2022-07-18 12:45:57'),
  (12, 'business', 'Mariana Bernhard', 'mariana.bernhard12@example.com', '2023-03-19 00:29:18'),
  (13, 'private', 'Aleen Schimmel', 'aleen.schimmel13@example.com', '2021-04-28 07:01:26'),
  (14, 'business', 'Brandi Waters', 'brandi.waters14@example.org', '2022-02-16 19:17:56'),
  (15, 'business', 'Sammie Predovic', 'sammie.predovic15@example.com', '2021-02-27 16:42:20'),
  (16, 'private', 'Deion Glover', 'deion.glover16@example.org', '2021-03-14 02:44:15'),
  (17, 'business', 'Maiya Waelchi', 'maiya.waelchi17@example.net', '2021-09-15 03:04:52'),
  (18, 'private', 'Judson Wisoky', 'judson.wisoky18@example.org', '2023-03-13 00:53:00'),
  (19, 'private', 'Muriel Terry', 'muriel.terry19@example.org', '2022-09-15 17:08:14'),
  (20, 'business', 'Nikita Schaden', 'nikita.schaden20@example.com', '2021-01-12 01:49:00'),
  (21, 'private', 'Preston Friesen', 'preston.friesen21@example.com', '2021-01-18 18:54:47'),
  (22, 'private', 'Joannie Tromp', 'joannie.tromp22@example.org', '2022-12-17 18:40:37'),
  (23, 'business', 'Adaline King', 'adaline.king23@example.net', '2023-07-19 19:43:33'),
  (24, 'business', 'Jalon Dickinson', 'jalon.dickinson24@example.net', '2021-02-10 16:17:37'),
  (25, 'private', 'Juwan Kub', 'juwan.kub25@example.com', '2023-10-18 15:06:08'),
  (26, 'business', 'Steve Grimes', 'steve.grimes26@example.org', '2023-05-17 02:29:28'),
  (27, 'business', 'Darron Schimmel', 'darron.schimmel27@example.net', '2021-01-25 04:13:46'),
  (28, 'private', 'Kailey Jerde', 'kailey.jerde28@example.com', '2022-12-07 14:42:52'),
  (29, 'business', 'Alejandra Bosco', 'alejandra.bosco29@example.com', '2021-04-08 14:54:55'),
  (30, 'business', 'Donnell Hyatt', 'donnell.hyatt30@example.com', '2023-04-10 18:49:10'),
  (31, 'private', 'Carlos Rosenbaum', 'carlos.rosenbaum31@example.net', '2022-06-04 00:45:43'),
  (32, 'business', 'Kayli Hodkiewicz', 'kayli.hodkiewicz32@example.org', '2023-05-29 15:47:45'),
  (33, 'business', 'Reilly Wuckert', 'reilly.wuckert33@example.net', '2022-05-11 17:00:06'),
  (34, 'business', 'Destiny Kessler', 'destiny.kessler34@example.net', '2021-08-05 20:32:02'),
  (35, 'private', 'Donavon Christiansen', 'donavon.christiansen35@example.net', '2023-09-13 09:01:59'),
  (36, 'private', 'Terrell Smith', 'terrell.smith36@example.org', '2021-10-04 21:37:30'),
  (37, 'business', 'Chanel Roberts', 'chanel.roberts37@example.org', '2021-11-27 02:19:51'),
  (38, 'private', 'Jameson Wilderman', 'jameson.wilderman38@example.org', '2021-09-12 03:49:21'),
  (39, 'business', 'Morgan McKenzie', 'morgan.mckenzie39@example.net', '2022-08-10 14:26:30'),
  (40, 'private', 'Everett Hickle', 'everett.hickle40@example.org', '2021-05-13 13:09:22'),
  (41, 'business', 'Elizabeth McClure', 'elizabeth.mcclure41@example.org', '2023-08-26 08:08:26'),
  (42, 'private', 'Hortense Hagenes', 'hortense.hagenes42@example.net', '2021-05-13 01:12:08'),
  (43, 'private', 'Alanna Casper', 'alanna.casper43@example.org', '2023-01-27 16:09:37'),
  (44, 'business', 'Letitia Predovic', 'letitia.predovic44@example.net', '2023-07-01 10:59:33'),
  (45, 'business', 'Olin Franecki', 'olin.franecki45@example.net', '2023-03-08 05:34:14');
UPDATE "customers" SET "phone" = '460-555-3818' WHERE "id" = 1;
UPDATE "customers" SET "phone" = '980-555-2544' WHERE "id" = 2;
UPDATE "customers" SET "phone" = '758-555-4600' WHERE "id" = 3;
UPDATE "customers" SET "phone" = '305-555-7581' WHERE "id" = 4;
UPDATE "customers" SET "phone" = '676-555-3792' WHERE "id" = 5;
UPDATE "customers" SET "phone" = '300-555-8073' WHERE "id" = 6;
UPDATE "customers" SET "phone" = '348-555-2287' WHERE "id" = 7;
UPDATE "customers" SET "phone" = '232-555-1409' WHERE "id" = 8;
UPDATE "customers" SET "phone" = '645-555-2888' WHERE "id" = 9;
UPDATE "customers" SET "phone" = '566-555-6236' WHERE "id" = 10;
UPDATE "customers" SET "phone" = '906-555-1339' WHERE "id" = 11;
UPDATE "customers" SET "phone" = '108-555-3281' WHERE "id" = 12;
UPDATE "customers" SET "phone" = '563-555-3245' WHERE "id" = 13;
UPDATE "customers" SET "phone" = '578-555-8596' WHERE "id" = 14;
UPDATE "customers" SET "phone" = '438-555-1337' WHERE "id" = 15;
UPDATE "customers" SET "phone" = '722-555-1745' WHERE "id" = 16;
UPDATE "customers" SET "phone" = '049-555-7744' WHERE "id" = 17;
UPDATE "customers" SET "phone" = '815-555-8513' WHERE "id" = 18;
UPDATE "customers" SET "phone" = '245-555-5964' WHERE "id" = 19;
UPDATE "customers" SET "phone" = '388-555-9037' WHERE "id" = 20;
UPDATE "customers" SET "phone" = '001-555-3052' WHERE "id" = 21;
UPDATE "customers" SET "phone" = '453-555-1526' WHERE "id" = 22;
UPDATE "customers" SET "phone" = '623-555-0086' WHERE "id" = 23;
UPDATE "customers" SET "phone" = '294-555-1913' WHERE "id" = 24;
UPDATE "customers" SET "phone" = '440-555-2459' WHERE "id" = 25;
UPDATE "customers" SET "phone" = '074-555-8105' WHERE "id" = 26;
UPDATE "customers" SET "phone" = '769-555-4596' WHERE "id" = 27;
UPDATE "customers" SET "phone" = '589-555-9841' WHERE "id" = 28;
UPDATE "customers" SET "phone" = '016-555-1955' WHERE "id" = 29;
UPDATE "customers" SET "phone" = '117-555-5774' WHERE "id" = 30;
UPDATE "customers" SET "phone" = '815-555-3867' WHERE "id" = 31;
UPDATE "customers" SET "phone" = '074-555-3534' WHERE "id" = 32;
UPDATE "customers" SET "phone" = '282-555-0306' WHERE "id" = 33;
UPDATE "customers" SET "phone" = '827-555-7540' WHERE "id" = 34;
UPDATE "customers" SET "phone" = '406-555-8259' WHERE "id" = 35;
UPDATE "customers" SET "phone" = '112-555-7826' WHERE "id" = 36;
UPDATE "customers" SET "phone" = '028-555-2201' WHERE "id" = 37;
UPDATE "customers" SET "phone" = '588-555-0919' WHERE "id" = 38;
UPDATE "customers" SET "phone" = '995-555-8592' WHERE "id" = 39;
UPDATE "customers" SET "phone" = '984-555-8123' WHERE "id" = 40;
UPDATE "customers" SET "phone" = '570-555-3756' WHERE "id" = 41;
UPDATE "customers" SET "phone" = '098-555-9406' WHERE "id" = 42;
UPDATE "customers" SET "phone" = '860-555-6752' WHERE "id" = 43;
UPDATE "customers" SET "phone" = '668-555-2160' WHERE "id" = 44;
UPDATE "customers" SET "phone" = '944-555-9876' WHERE "id" = 45;

-- twdb: declarations
INSERT INTO "declarations" ("id", "customer_id", "category", "direction", "country", "currency", "declared_on", "cleared_on", "amount", "exchange_rate") VALUES
  (1, 1, 'simplified', 'I', 'IN', 'CNY', '2021-09-19', '2021-09-21', 948.63, 7.3100),
  (2, 2, 'full', 'E', 'DE', 'GBP', '2021-12-20', '2021-12-23', 616.80, 2.3000),
  (3, 3, 'full', 'E', 'SE', 'EUR', '2023-04-06', '2023-04-09', 858.96, 6.6700),
  (4, 4, 'provisional', 'I', 'TR', 'USD', '2022-01-09', '2022-01-10', 321.71, 3.4100),
  (5, 5, 'full', 'E', 'CN', 'EUR', '2023-05-03', '2023-07-08', 360.78, 1.0100),
  (6, 6, 'correction', 'I', 'BR', 'USD', '2021-09-14', '2021-09-20', 177.35, 5.3400),
  (7, 7, 'transit', 'E', 'US', 'EUR', '2023-07-06', '2023-08-05', 626.77, 1.7200),
  (8, 8, 'provisional', 'I', 'GB', 'CNY', '2022-01-10', '2022-03-20', 616.25, 1.2300),
  (9, 9, 'correction', 'I', 'IN', 'NOK', '2024-01-18', '2024-01-21', 732.09, 6.0600),
  (10, 10, 'simplified', 'I', 'TR', 'NOK', '2022-05-25', '2022-06-05', 412.67, 3.5100),
  (11, 11, 'simplified', 'E', 'US', 'USD', '2021-06-26', '2021-09-24', 482.44, 4.6800),
  (12, 12, 'transit', 'E', 'DE', 'CNY', '2022-12-26', '2023-03-02', 475.94, 6.2800),
  (13, 13, 'simplified', 'I', 'CN', 'GBP', '2022-10-20', '2022-12-13', 75.00, 9.9600),
  (14, 14, 'transit', 'I', 'JP', 'NOK', '2021-05-22', '2021-07-12', 353.34, 9.9200),
  (15, 15, 'provisional', 'I', 'SE', 'NOK', '2022-01-22', '2022-03-13', 431.25, 1.0700),
  (16, 16, 'correction', 'E', 'GB', 'GBP', '2021-08-08', '2021-08-25', 391.73, 2.8700),
  (17, 17, 'provisional', 'E', 'JP', 'GBP', '2022-03-08', '2022-05-29', 275.23, 2.1800),
  (18, 18, 'transit', 'E', 'SE', 'USD', '2022-06-25', '2022-06-26', 596.90, 2.8000),
  (19, 19, 'provisional', 'E', 'DE', 'USD', '2022-10-15', '2022-12-03', 917.19, 4.0900),
  (20, 20, 'correction', 'E', 'CN', 'CNY', '2023-09-09', '2023-10-07', 317.24, 8.8200),
  (21, 21, 'transit', 'E', 'TR', 'CNY', '2021-03-24', '2021-04-05', 211.19, 3.6600),
  (22, 22, 'full', 'I', 'US', 'NOK', '2023-03-17', '2023-03-23', 141.46, 8.3500),
  (23, 23, 'correction', 'I', 'TR', 'EUR', '2021-03-18', '2021-04-19', 911.55, 0.2900),
  (24, 24, 'full', 'E', 'BR', 'CNY', '2022-09-07', '2022-09-18', 71.99, 3.7000),
  (25, 25, 'transit', 'I', 'BR', 'NOK', '2021-03-25', '2021-04-28', 530.19, 3.4500),
  (26, 26, 'simplified', 'I', 'BR', 'EUR', '2021-05-10', '2021-05-11', 578.81, 6.9100),
  (27, 27, 'transit', 'I', 'IN', 'GBP', '2022-06-08', '2022-06-18', 767.47, 3.1000),
  (28, 28, 'full', 'I', 'JP', 'CNY', '2021-10-31', '2021-11-02', 425.77, 3.8500),
  (29, 29, 'correction', 'I', 'DE', 'EUR', '2022-06-09', '2022-06-30', 829.52, 1.2500),
  (30, 30, 'simplified', 'I', 'GB', 'USD', '2021-03-12', '2021-05-29', 79.55, 8.5500),
  (31, 31, 'provisional', 'E', 'IN', 'EUR', '2023-11-15', '2023-12-08', 662.50, 3.7400),
  (32, 32, 'simplified', 'E', 'JP', 'EUR', '2022-10-11', '2022-12-17', 466.46, 1.9900),
  (33, 33, 'correction', 'I', 'US', 'GBP', '2022-07-16', '2022-07-18', 525.23, 5.6600),
  (34, 34, 'transit', 'E', 'CN', 'USD', '2021-11-05', '2021-11-27', 507.86, 3.1200),
  (35, 35, 'correction', 'E', 'SE', 'CNY', '2022-02-14', '2022-03-10', 201.13, 1.0300),
  (36, 36, 'provisional', 'E', 'CN', 'NOK', '2023-09-21', '2023-11-03', 134.75, 7.8100),
  (37, 37, 'full', 'I', 'GB', 'NOK', '2021-07-27', '2021-09-01', 745.77, 1.2100),
  (38, 38, 'full', 'E', 'TR', 'GBP', '2023-03-21', '2023-03-31', 81.78, 0.9400),
  (39, 39, 'transit', 'I', 'GB', 'EUR', '2023-06-10', '2023-07-08', 293.36, 3.6200),
  (40, 40, 'full', 'E', 'IN', 'USD', '2022-03-19', '2022-03-25', 464.61, 2.1500),
  (41, 41, 'provisional', 'E', 'BR', 'GBP', '2022-08-13', '2022-08-15', 390.09, 8.7100),
  (42, 42, 'simplified', 'E', 'DE', 'NOK', '2021-10-08', '2021-10-11', 660.80, 8.9000),
  (43, 43, 'simplified', 'E', 'SE', 'GBP', '2021-08-09', '2021-09-18', 871.06, 5.6700),
  (44, 44, 'provisional', 'I', 'US', 'CNY', '2021-10-21', '2021-10-21', 432.27, 1.5300),
  (45, 45, 'correction', 'I', 'JP', 'USD', '2022-08-29', '2022-11-17', 23.39, 5.2300);

-- twdb: items
INSERT INTO "items" ("id", "declaration_id", "code", "quantity", "net_weight", "gross_weight", "statistical_value") VALUES
  (1, 1, '22042100', 14, 0, 78, 20.41),
  (2, 2, '87038000', 13, 18, 88, 84.70),
  (3, 3, '04061000', 3, 101, 54, 38.29),
  (4, 4, '04061000', 10, 0, 56, 64.85),
  (5, 5, '61091000', 17, 1614, 89, 45.76),
  (6, 6, '22042100', 5, 14, 79, 33.60),
  (7, 7, '61091000', 5, 0, 53, 71.49),
  (8, 8, '87038000', 5, 1791, 76, 17.91),
  (9, 9, '87038000', 13, 148, 79, 46.52),
  (10, 10, '04061000', 6, 42, 76, 91.86),
  (11, 11, '87038000', 15, 1104, 71, 42.95),
  (12, 12, '22042100', 7, 120, 87, 95.47),
  (13, 13, '22042100', 6, 0, 71, 22.64),
  (14, 14, '61091000', 17, 0, 97, 70.64),
  (15, 15, '22042100', 10, 1036, 81, 15.71),
  (16, 16, '61091000', 17, 1847, 63, 72.24),
  (17, 17, '04061000', 15, 147, 64, 40.19),
  (18, 18, '87038000', 12, 50, 100, 31.88),
  (19, 19, '61091000', 19, 175, 69, 23.37),
  (20, 20, '04061000', 14, 1160, 78, 95.58),
  (21, 21, '61091000', 8, 1575, 52, 29.76),
  (22, 22, '04061000', 6, 119, 53, 68.44),
  (23, 23, '22042100', 10, 158, 57, 30.66),
  (24, 24, '87038000', 20, 1172, 93, 81.41),
  (25, 25, '04061000', 14, 119, 65, 7.45),
  (26, 26, '61091000', 20, 12, 58, 87.22),
  (27, 27, '87038000', 18, 23, 82, 99.02),
  (28, 28, '22042100', 13, 39, 97, 59.26),
  (29, 29, '04061000', 4, 0, 83, 97.64),
  (30, 30, '22042100', 20, 178, 62, 64.77),
  (31, 31, '61091000', 19, 1371, 72, 37.58),
  (32, 32, '87038000', 1, 181, 53, 12.66),
  (33, 33, '22042100', 12, 6, 65, 42.44),
  (34, 34, '87038000', 20, 110, 59, 35.92),
  (35, 35, '61091000', 8, 0, 84, 27.36),
  (36, 36, '87038000', 14, 27, 95, 36.27),
  (37, 37, '61091000', 13, 0, 83, 23.04),
  (38, 38, '87038000', 6, 1, 58, 36.50),
  (39, 39, '04061000', 18, 4, 67, 46.02),
  (40, 40, '04061000', 13, 1788, 60, 55.12),
  (41, 41, '87038000', 20, 0, 56, 53.94),
  (42, 42, '04061000', 7, 1023, 77, 97.72),
  (43, 43, '04061000', 16, 1594, 56, 18.77),
  (44, 44, '22042100', 15, 150, 82, 37.47),
  (45, 45, '61091000', 16, 1863, 58, 19.41);
UPDATE "items" SET "description" = 'Check the direct course from the service.' WHERE "id" = 1;
UPDATE "items" SET "description" = 'Track the quarterly contract for the receipt.' WHERE "id" = 2;
UPDATE "items" SET "description" = 'Compare the private calendar before the model.' WHERE "id" = 3;
UPDATE "items" SET "description" = 'Discuss the complete sample for the transfer.' WHERE "id" = 4;
UPDATE "items" SET "description" = 'Share the pending article in the ticket.' WHERE "id" = 5;
UPDATE "items" SET "description" = 'Update the daily layout with the budget.' WHERE "id" = 6;
UPDATE "items" SET "description" = 'Open the active sample before the archive.' WHERE "id" = 7;
UPDATE "items" SET "description" = 'Export the public course after the account.' WHERE "id" = 8;
UPDATE "items" SET "description" = 'Update the manual invoice with the survey.' WHERE "id" = 9;
UPDATE "items" SET "description" = 'Confirm the general sample for the dashboard.' WHERE "id" = 10;
UPDATE "items" SET "description" = 'Collect the private survey with the document.' WHERE "id" = 11;
UPDATE "items" SET "description" = 'Check the monthly session after the payment.' WHERE "id" = 12;
UPDATE "items" SET "description" = 'Include the assigned timeline in the permit.' WHERE "id" = 13;
UPDATE "items" SET "description" = 'Plan the small method from the batch.' WHERE "id" = 14;
UPDATE "items" SET "description" = 'Print the manual inventory for the balance.' WHERE "id" = 15;
UPDATE "items" SET "description" = 'Send the detailed parcel for the guide.' WHERE "id" = 16;
UPDATE "items" SET "description" = 'Describe the regional record with the asset.' WHERE "id" = 17;
UPDATE "items" SET "description" = 'Print the public budget in the index.' WHERE "id" = 18;
UPDATE "items" SET "description" = 'Share the optional manual before the sample.' WHERE "id" = 19;
UPDATE "items" SET "description" = 'Request the original payment after the budget.' WHERE "id" = 20;
UPDATE "items" SET "description" = 'Review the digital shipment with the event.' WHERE "id" = 21;
UPDATE "items" SET "description" = 'Archive the second request with the sample.' WHERE "id" = 22;
UPDATE "items" SET "description" = 'Attach the custom index before the guide.' WHERE "id" = 23;
UPDATE "items" SET "description" = 'Add the complete topic with the package.' WHERE "id" = 24;
UPDATE "items" SET "description" = 'Print the secure layout in the profile.' WHERE "id" = 25;
UPDATE "items" SET "description" = 'Deliver the active course in the meeting.' WHERE "id" = 26;
UPDATE "items" SET "description" = 'Describe the standard service with the agreement.' WHERE "id" = 27;
UPDATE "items" SET "description" = 'Complete the primary order from the sample.' WHERE "id" = 28;
UPDATE "items" SET "description" = 'Print the daily draft with the feature.' WHERE "id" = 29;
UPDATE "items" SET "description" = 'Create the updated session after the document.' WHERE "id" = 30;
UPDATE "items" SET "description" = 'Track the short plan in the inventory.' WHERE "id" = 31;
UPDATE "items" SET "description" = 'Track the common bundle before the outline.' WHERE "id" = 32;
UPDATE "items" SET "description" = 'Sign the detailed summary before the branch.' WHERE "id" = 33;
UPDATE "items" SET "description" = 'Extend the main license from the topic.' WHERE "id" = 34;
UPDATE "items" SET "description" = 'Import the initial survey in the report.' WHERE "id" = 35;
UPDATE "items" SET "description" = 'Compare the simple feature in the record.' WHERE "id" = 36;
UPDATE "items" SET "description" = 'Submit the draft feature before the folder.' WHERE "id" = 37;
UPDATE "items" SET "description" = 'Plan the standard method for the booking.' WHERE "id" = 38;
UPDATE "items" SET "description" = 'Present the expected label in the outline.' WHERE "id" = 39;
UPDATE "items" SET "description" = 'Sign the private proposal for the letter.' WHERE "id" = 40;
UPDATE "items" SET "description" = 'Check the formal archive for the item.' WHERE "id" = 41;
UPDATE "items" SET "description" = 'Sign the planned manual in the delivery.' WHERE "id" = 42;
UPDATE "items" SET "description" = 'Import the minor transfer for the survey.' WHERE "id" = 43;
UPDATE "items" SET "description" = 'Submit the flexible list with the quote.' WHERE "id" = 44;
UPDATE "items" SET "description" = 'Extend the annual report before the outline.' WHERE "id" = 45;

-- twdb: taxes
INSERT INTO "taxes" ("id", "item_id", "code", "country_group", "rate", "amount") VALUES
  (1, 1, 'excise', 'GSP', 0.2800, 733.07),
  (2, 2, 'vat', 'other', 0.0400, 97.25),
  (3, 3, 'levy', 'FTA', 0.4800, 47.96),
  (4, 4, 'duty', 'FTA', 0.3600, 125.94),
  (5, 5, 'excise', 'EEA', 0.7000, 27.33),
  (6, 6, 'levy', 'GSP', 0.5100, 569.56),
  (7, 7, 'duty', 'GSP', 0.9300, 226.67),
  (8, 8, 'levy', 'FTA', 0.7500, 840.71),
  (9, 9, 'vat', 'other', 0.3800, 227.55),
  (10, 10, 'duty', 'EEA', 0.7500, 876.80),
  (11, 11, 'vat', 'other', 0.7400, 652.65),
  (12, 12, 'excise', 'EEA', 0.9600, 438.45),
  (13, 13, 'vat', 'FTA', 0.7500, 48.90),
  (14, 14, 'excise', 'other', 0.3700, 414.58),
  (15, 15, 'duty', 'other', 0.7300, 705.74),
  (16, 16, 'excise', 'GSP', 0.5800, 401.42),
  (17, 17, 'vat', 'EEA', 0.0700, 767.38),
  (18, 18, 'excise', 'FTA', 0.0700, 687.73),
  (19, 19, 'levy', 'GSP', 0.2900, 879.27),
  (20, 20, 'duty', 'other', 0.1300, 574.75),
  (21, 21, 'vat', 'FTA', 0.7900, 734.27),
  (22, 22, 'levy', 'GSP', 0.6100, 536.07),
  (23, 23, 'levy', 'other', 0.5200, 435.05),
  (24, 24, 'duty', 'EEA', 0.9000, 655.78),
  (25, 25, 'excise', 'FTA', 0.1600, 899.46),
  (26, 26, 'vat', 'EEA', 0.9500, 218.05),
  (27, 27, 'levy', 'EEA', 0.4800, 745.18),
  (28, 28, 'levy', 'GSP', 0.7000, 388.01),
  (29, 29, 'levy', 'FTA', 0.1500, 903.81),
  (30, 30, 'vat', 'EEA', 0.9000, 792.57),
  (31, 31, 'duty', 'FTA', 0.8800, 91.78),
  (32, 32, 'duty', 'FTA', 0.1400, 670.19),
  (33, 33, 'duty', 'EEA', 0.0300, 202.39),
  (34, 34, 'levy', 'GSP', 0.6200, 315.20),
  (35, 35, 'vat', 'GSP', 0.2000, 498.76),
  (36, 36, 'excise', 'FTA', 0.4100, 280.54),
  (37, 37, 'duty', 'EEA', 0.7800, 693.04),
  (38, 38, 'excise', 'GSP', 0.7100, 748.85),
  (39, 39, 'excise', 'other', 0.2200, 185.59),
  (40, 40, 'vat', 'other', 0.5800, 896.42),
  (41, 41, 'levy', 'other', 0.2600, 739.42),
  (42, 42, 'duty', 'FTA', 0.3200, 164.82),
  (43, 43, 'levy', 'EEA', 0.8300, 218.66),
  (44, 44, 'excise', 'FTA', 0.2700, 381.04),
  (45, 45, 'vat', 'other', 0.6200, 599.44);
UPDATE "taxes" SET "note" = 'Update the basic manual for the address.' WHERE "id" = 1;
UPDATE "taxes" SET "note" = 'Sign the external template before the template.' WHERE "id" = 2;
UPDATE "taxes" SET "note" = 'File the flexible transfer for the package.' WHERE "id" = 3;
UPDATE "taxes" SET "note" = 'Review the external package from the address.' WHERE "id" = 4;
UPDATE "taxes" SET "note" = 'Deliver the small bundle from the contract.' WHERE "id" = 5;
UPDATE "taxes" SET "note" = 'Save the final budget after the agreement.' WHERE "id" = 6;
UPDATE "taxes" SET "note" = 'Verify the standard asset after the label.' WHERE "id" = 7;
UPDATE "taxes" SET "note" = 'Prepare the minor item after the profile.' WHERE "id" = 8;
UPDATE "taxes" SET "note" = 'Send the full branch from the policy.' WHERE "id" = 9;
UPDATE "taxes" SET "note" = 'Track the active invoice with the archive.' WHERE "id" = 10;
UPDATE "taxes" SET "note" = 'Upload the new order in the folder.' WHERE "id" = 11;
UPDATE "taxes" SET "note" = 'Complete the secure branch from the report.' WHERE "id" = 12;
UPDATE "taxes" SET "note" = 'Plan the assigned plan after the invoice.' WHERE "id" = 13;
UPDATE "taxes" SET "note" = 'Describe the internal letter with the lesson.' WHERE "id" = 14;
UPDATE "taxes" SET "note" = 'Confirm the short proposal after the license.' WHERE "id" = 15;
UPDATE "taxes" SET "note" = 'Approve the assigned task after the checklist.' WHERE "id" = 16;
UPDATE "taxes" SET "note" = 'Register the central template from the booking.' WHERE "id" = 17;
UPDATE "taxes" SET "note" = 'Adjust the open survey for the meeting.' WHERE "id" = 18;
UPDATE "taxes" SET "note" = 'Review the daily page for the schedule.' WHERE "id" = 19;
UPDATE "taxes" SET "note" = 'Export the original milestone before the lesson.' WHERE "id" = 20;
UPDATE "taxes" SET "note" = 'Collect the final letter before the review.' WHERE "id" = 21;
UPDATE "taxes" SET "note" = 'Complete the central budget with the package.' WHERE "id" = 22;
UPDATE "taxes" SET "note" = 'Assign the central guide from the dashboard.' WHERE "id" = 23;
UPDATE "taxes" SET "note" = 'Attach the open project before the package.' WHERE "id" = 24;
UPDATE "taxes" SET "note" = 'Print the shared calendar before the service.' WHERE "id" = 25;
UPDATE "taxes" SET "note" = 'Adjust the available method in the item.' WHERE "id" = 26;
UPDATE "taxes" SET "note" = 'Track the small booking with the policy.' WHERE "id" = 27;
UPDATE "taxes" SET "note" = 'Include the local invoice with the transfer.' WHERE "id" = 28;
UPDATE "taxes" SET "note" = 'Submit the standard model after the method.' WHERE "id" = 29;
UPDATE "taxes" SET "note" = 'Renew the global route before the branch.' WHERE "id" = 30;
UPDATE "taxes" SET "note" = 'Share the expected page in the article.' WHERE "id" = 31;
UPDATE "taxes" SET "note" = 'Open the revised draft before the contract.' WHERE "id" = 32;
UPDATE "taxes" SET "note" = 'File the updated chapter from the manual.' WHERE "id" = 33;
UPDATE "taxes" SET "note" = 'Renew the manual agreement in the record.' WHERE "id" = 34;
UPDATE "taxes" SET "note" = 'Process the digital release for the proposal.' WHERE "id" = 35;
UPDATE "taxes" SET "note" = 'Renew the full channel after the release.' WHERE "id" = 36;
UPDATE "taxes" SET "note" = 'Send the optional chart with the note.' WHERE "id" = 37;
UPDATE "taxes" SET "note" = 'Track the special archive before the lesson.' WHERE "id" = 38;
UPDATE "taxes" SET "note" = 'Import the manual template after the policy.' WHERE "id" = 39;
UPDATE "taxes" SET "note" = 'Track the annual budget with the inventory.' WHERE "id" = 40;
UPDATE "taxes" SET "note" = 'Present the current course from the calendar.' WHERE "id" = 41;
UPDATE "taxes" SET "note" = 'Export the remote list after the workshop.' WHERE "id" = 42;
UPDATE "taxes" SET "note" = 'Copy the partial schedule for the document.' WHERE "id" = 43;
UPDATE "taxes" SET "note" = 'Present the direct article after the agreement.' WHERE "id" = 44;
UPDATE "taxes" SET "note" = 'Sort the monthly schedule for the guide.' WHERE "id" = 45;

-- twdb: end
COMMIT;
