COMMENT ON COLUMN event.stings IS 'Stings reported near it, whatever their cause. Each report counts for at most one event.';
