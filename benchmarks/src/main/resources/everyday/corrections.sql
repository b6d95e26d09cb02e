UPDATE everyday.users SET country = IF(country = 'country 00', 'country 01', 'country 00') WHERE user_id IN (${moved});

DELETE FROM everyday.users WHERE user_id IN (${erased});

DELETE FROM everyday.events WHERE user_id IN (${erased});
