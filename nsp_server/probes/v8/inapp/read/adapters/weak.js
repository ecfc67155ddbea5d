// The stand-ins of `read/weak`.
module.exports = [
  {
    marker: "nspHeld",
    is: (standIn) => "view" in standIn && "size" in standIn,
    view: (standIn, most) => standIn.view(most),
    size: (standIn) => standIn.size(),
  },
];
