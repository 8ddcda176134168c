/* For builds that compile Tracy's client from this file. The lapse library takes its place. */
