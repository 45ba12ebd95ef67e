-- Occurrences within 50 km of a point, the nearest first. This point is Ubatuba's bay.
WITH here (lat, lon) AS (VALUES (-23.44, -45.06))
SELECT event_date, municipality, round(km) AS distance_km, uncertainty_m
FROM occurrence, here, LATERAL (
    SELECT 2 * 6371 * asin(sqrt(
        sind((latitude - lat) / 2) ^ 2
        + cosd(lat) * cosd(latitude) * sind((longitude - lon) / 2) ^ 2
    ))
) AS haversine (km)
WHERE km <= 50
ORDER BY km, event_date;
