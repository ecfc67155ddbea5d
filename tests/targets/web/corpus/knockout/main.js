import ko from "knockout";

function Reservation() {
  this.draft = ko.observable("");
  this.seats = ko.observableArray();
  this.fare = ko.pureComputed(() => this.seats().length * 89);
  this.reserve = (name) => this.seats.push({ passenger: ko.observable(name), meal: ko.observable("standard") });
  this.submit = () => {
    this.reserve(this.draft());
    this.draft("");
  };
}

ko.applyBindings(new Reservation());
