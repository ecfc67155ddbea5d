const express = require("express");
const bookings = require("./bookings.cjs");

express().use(express.json()).use("/", bookings).listen(process.argv[2], "127.0.0.1");
