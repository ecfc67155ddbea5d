const router = require("express").Router();

let bookings = [];
let nextId = 1;

function book(guest) {
  bookings = [...bookings, { id: nextId++, guest }];
}

router.get("/", (request, response) => response.json(bookings));
router.post("/", (request, response) => {
  book(request.body.text);
  response.sendStatus(201);
});

module.exports = router;
