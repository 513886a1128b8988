add_plait_dialect(Operate operate)
