import angular from "angular";

angular
  .module("billing", [])
  .config(["$compileProvider", (compiler) => compiler.debugInfoEnabled(false)])
  .controller("InvoiceController", function () {
    this.lines = [];
    this.charge = (service) => {
      this.lines.push({ service, price: 40 });
      this.draft = "";
    };
  });
