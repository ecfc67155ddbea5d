import { Component, Injectable, inject, signal } from "@angular/core";
import { bootstrapApplication } from "@angular/platform-browser";

@Injectable({ providedIn: "root" })
export class FleetService {
  readonly vehicles = signal<{ plate: string; mileage: number }[]>([]);

  register(plate: string) {
    this.vehicles.update((vehicles) => [...vehicles, { plate, mileage: 0 }]);
  }
}

@Component({
  selector: "#app",
  template: `
    <h1>{{ depot }}</h1>
    <input #plate (keydown.enter)="fleet.register(plate.value); plate.value = ''" />
    @for (vehicle of fleet.vehicles(); track vehicle.plate) {
      <p>{{ vehicle.plate }}: {{ vehicle.mileage }} km</p>
    }
  `,
})
export class Garage {
  readonly fleet = inject(FleetService);
  depot = "North depot";
}

bootstrapApplication(Garage);
