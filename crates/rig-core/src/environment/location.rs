pub(crate) use rig_seat::config_location;
