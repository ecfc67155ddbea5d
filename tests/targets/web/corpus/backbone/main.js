import Backbone from "backbone";
import _ from "underscore";

const Contact = Backbone.Model.extend({ defaults: { fullName: "", favourite: false } });
const Contacts = Backbone.Collection.extend({ model: Contact });

const AddressBook = Backbone.View.extend({
  events: { "submit form": "addContact" },
  template: _.template("<form><input></form><% contacts.forEach((contact) => { %><p><%- contact.fullName %></p><% }) %>"),

  initialize() {
    this.listenTo(this.collection, "update change", this.render);
  },

  addContact(event) {
    event.preventDefault();
    this.collection.add({ fullName: this.$("input").val() });
  },

  render() {
    this.$el.html(this.template({ contacts: this.collection.toJSON() }));
    return this;
  },
});

new AddressBook({ el: "#app", collection: new Contacts() }).render();
